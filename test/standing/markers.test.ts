import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { isTestFile, markersIn } from "../../src/standing/markers.js";
import { instructsBy, referencesIn } from "../../src/standing/references.js";

const M = "ratchet-skill: a";
const names = (path, text) => markersIn(path, text).map(({ name }) => name);

describe("markers", () => {
  it.each([
    ["a.test.ts", `// ${M}`],
    ["a.test.ts", `/**\n * ${M}\n */`],
    ["a.test.ts", `const tick = /\`/;\nconst quote = /['"]/;\n  // ${M}.`],
    ["a.test.ts", `const s = \`\${{ a: \`}\` }.a}\`;\n// ${M}`],
    ["a.test.tsx", `<p>It's</p>;\n// ${M}`],
    ["test_a.py", `"""It's a test."""\n# ${M}`],
    ["a_test.go", `var s = \`\\\`\n// ${M}`],
    ["tests/a.rs", `fn f<'a>(c: &'a str) { '"'; }\n//! ${M}`],
    ["a.bats", `echo $# it\\'s\ncat <<EOF\nit's\nEOF\n# ${M}`],
    ["a_spec.rb", `list << item\n# ${M}\nitem.save`],
    ["a_spec.lua", `-- ${M}`],
  ])("a comment line binds in %s: %j", (path, text) => expect(names(path, text)).toEqual(["a"]));

  it.each([
    ["a.test.ts", `const s = "// ${M}";`],
    ["a.test.ts", `const s = \`\n// ${M}\n\`;`],
    ["a.test.ts", `const s = \`\${f(\`x\`)}\n// ${M}\n\`;`],
    ["a.test.ts", `const s = "x\\\n// ${M}";`],
    ["a.test.ts", `// Write ${M} to bind a test.`],
    ["a.test.ts", "// ratchet-skill: <name>"],
    ["a.test.ts", `run(); // ${M}`],
    ["test_a.py", `s = '''\n# ${M}\n'''`],
    ["a_test.go", `var s = \`\n// ${M}\n\``],
    ["tests/a.rs", `let s = r#"a "\n// ${M}\n"#;`],
    ["ATest.java", `var s = """\n// ${M}\n""";`],
    ["a.bats", `cat <<'EOF'\n# ${M}\nEOF`],
    ["a_spec.rb", `s = <<~TEXT\n  # ${M}\nTEXT`],
  ])("a string or prose binds nothing in %s: %j", (path, text) => expect(names(path, text)).toEqual([]));

  it("gives each name with its line", () => {
    expect(markersIn("a.test.js", "\n\n// ratchet-skill: a, b-c\n")).toEqual([
      { name: "a", line: 3 },
      { name: "b-c", line: 3 },
    ]);
  });

  it("finds the comment and never the string, whatever the string holds", () => {
    const noise = fc.string({ unit: fc.constantFrom("`", "'", '"', "\\", "\n", "$", "{", "}", "/*", "*/", "//", "x") });
    fc.assert(
      fc.property(noise, noise, (before, after) => {
        const inner = `${before}\n// ratchet-skill: no\n${after}`;
        const literals = `f(\`${inner.replace(/[`\\$]/g, "\\$&")}\`, ${JSON.stringify(inner)});`;
        expect(names("a.test.js", `${literals}\n// ${M}\n`)).toEqual(["a"]);
      }),
    );
  });

  it("looks only in test files", () => {
    const tests = ["test/a.js", "src/a.spec.ts", "pkg/a_test.go", "test_a.py", "src/FooTest.java"];
    const others = ["src/latest.ts", "test/notes.md", "test/fixtures/a.test.js", "docs/a.test.js", "suites/a/test.js"];
    expect([...tests, ...others].filter(isTestFile)).toEqual(tests);
  });
});

describe("references", () => {
  const written = (text, file = "AGENTS.md") => referencesIn(file, text).map((each) => each.name ?? each.paths[1]);

  it.each([
    ["Use ratchet://skill/a-b.", "a-b"],
    ["See [it](./skills/a/SKILL.md#rules).", "skills/a/SKILL.md"],
    ["Read **skills/a/SKILL.md**, then @go", "skills/a/SKILL.md"],
    ["@skills/a/SKILL.md", "skills/a/SKILL.md"],
    ['cat "$ROOT/skills/a/SKILL.md"', "skills/a/SKILL.md"],
  ])("reads %j", (text, target) => expect(written(text)).toEqual([target]));

  it.each([
    "ratchet://skill/<name> or ratchet://skill/my-<name>",
    "skills/*/SKILL.md or skills/<name>/SKILL.md or skills/$name/SKILL.md",
    "https://example.com/skills/a/SKILL.md or ~/.claude/skills/a/SKILL.md",
    "skills/a/SKILL.md.bak",
    "<!--\nratchet://skill/a\n-->",
  ])("passes over %j", (text) => expect(written(text)).toEqual([]));

  it("does not take a workflow's path filter or comment for an instruction", () => {
    const text = "on:\n  push:\n    paths: [skills/a/SKILL.md]\n# ratchet://skill/b\njobs:\n  x: ratchet://skill/c\n";
    expect(referencesIn(".github/workflows/a.yml", text)).toMatchObject([{ name: "c", line: 6 }]);
  });

  it("knows which files instruct an agent", () => {
    const yes = [
      "AGENTS.md",
      "a/CLAUDE.md",
      "justfile",
      "prompts/a.txt",
      ".claude/commands/a.md",
      ".github/workflows/a.yml",
    ];
    const no = ["README.md", "docs/AGENTS.md", "prompts/README.md", "src/commands/a.ts", "src/prompts/a.test.ts"];
    expect([...yes, ...no].filter(instructsBy(undefined))).toEqual(yes);
    expect(["AGENTS.md", "bots/a.md", "bots/old.md"].filter(instructsBy(["./bots/", "!**/old.md"]))).toEqual([
      "bots/a.md",
    ]);
  });
});
