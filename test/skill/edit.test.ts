import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { textOf } from "../../src/parse/decode.js";
import { applyProposal, withoutEntryInstructions } from "../../src/skill/edit.js";
import { instructionsOf } from "../../src/skill/instructions.js";
import { bytesOf } from "../../src/util/files.js";
import { skillOf } from "../improver/briefs.js";

/** The oddities that public skills have, each in a file of our own. */
const ODD_SKILLS = {
  "a folded description and CJK":
    "---\nname: tea\ndescription: >-\n  泡茶的方法。\n  Two lines.\n---\n\n# 茶\n\n先烧水。再等三分钟。\n",
  "CRLF, a BOM and no last line end": "\uFEFF---\r\nname: tea\r\ndescription: Tea.\r\n---\r\n\r\n1. Boil.\r\n2. Pour.",
  "mixed line ends and trailing spaces":
    "---\nname: tea\r\ndescription: Tea.\n---\nBoil it.  \r\n\n\t- Pour it. \n\n\n",
  "invalid YAML": "---\nname: tea\ndescription: Use when: thirsty # or not\ntags: [a\n---\nWarm the pot first.\n",
  "no front matter, and a rule": "Tea\n===\n\nWarm the pot.\n\n---\n\nCount to 180 🍵.\n",
  "fences, templates and dollars": "---\nname: tea\n---\nRun it:\n\n````sh\n---\n```\necho $$ $& $1 {{ .Cup }}\n````\n",
  "a table, and a line that occurs twice":
    "---\nname: tea\n---\n| leaf | °C |\n|---|---|\n| green | 80 |\n\n- Never reboil the water.\n- Never reboil the water.\n",
};
const ENCODINGS = {
  "UTF-8": (text) => Buffer.from(text),
  "UTF-8 with a BOM": (text) => Buffer.from(`\uFEFF${text}`),
  "UTF-16LE": (text) => Buffer.from(`\uFEFF${text}`, "utf16le"),
  "UTF-16LE with no BOM": (text) => Buffer.from(text, "utf16le"),
  "UTF-16BE": (text) => Buffer.from(`\uFEFF${text}`, "utf16le").swap16(),
  "Windows-1252": (text) => Buffer.from(text.replaceAll("€", "\x80"), "latin1"),
};

const apply = (content, find, replace, file = "SKILL.md") =>
  applyProposal(skillOf({ "SKILL.md": content, "logo.png": Buffer.of(137, 0, 0, 1) }), {
    file,
    find,
    replace,
    why: "",
  });
const entryBytes = ({ skill }) => bytesOf(skill.files["SKILL.md"]);

describe("applyProposal", () => {
  test.each(Object.entries(ENCODINGS))("keeps every other byte of %s", (_, encode) => {
    // No two euro signs in a row: after "é", their Windows-1252 bytes are also valid UTF-8, and are read as that.
    const text = fc
      .array(fc.constantFrom("a", " ", "\n", "é", "€5", "$&", "$$", "{{"), { maxLength: 12 })
      .map((parts) => parts.join(""));
    fc.assert(
      fc.property(text, text, text, text, fc.constantFrom("\n", "\r\n"), (head, old, fresh, tail, lineEnd) => {
        const file = (middle) => encode(`Top é\n${head}<${middle}>${tail}`.replaceAll("\n", lineEnd));
        expect(entryBytes(apply(file(old), `<${old}>`, `<${fresh}>`))).toEqual(file(fresh));
      }),
    );
  });

  test("keeps mixed line ends and mixed encodings", () => {
    const file = (word) => Buffer.concat([Buffer.from("café\r\n"), Buffer.from(`th\xe9 ${word}\nend\r\n`, "latin1")]);
    expect(entryBytes(apply(file("one"), "café\nthé one\nend", "café\nthé two\nend"))).toEqual(file("two"));
  });

  test.each([
    ["A.", "A.\nB.\n"],
    ["A.\n", "A.\nB.\n"],
    ["Z.\r\nA.", "Z.\r\nA.\r\nB.\r\n"],
  ])("appends to %j on a line of its own", (before, after) => {
    expect(entryBytes(apply(before, "", "B.")).toString()).toBe(after);
  });

  test.each(["./SKILL.md", "skill.md", "skills/notes/SKILL.md"])("knows the entry as %s", (file) => {
    expect(apply("A.", "A", "B", file).skill.body).toBe("B.");
  });

  test.each([
    ["A.", "Z", "B", "SKILL.md", /does not occur/],
    ["aaa", "aa", "B", "SKILL.md", /more than once/],
    ["A.", "", "B", "../other/SKILL.md", /leaves the skill's folder/],
    ["A.", "", "B", "a\\..\\..\\x", /leaves the skill's folder/],
    ["A.", "", "B", "/tmp/SKILL.md", /leaves the skill's folder/],
    ["A.", "", "B", "constructor", /has no file/],
    ["A.", "", "B", "logo.png", /not a text file/],
    [Buffer.from("caf\xe9", "latin1"), "caf", "好", "SKILL.md", /cannot store/],
    ["A 😀", "\ud83d", "B", "SKILL.md", /cannot store/],
  ])("refuses in %j to turn %j into %j at %s", (content, find, replace, file, problem) => {
    expect(apply(content, find, replace, file).problem).toMatch(problem);
  });

  test.each(Object.entries(ODD_SKILLS))("edits a skill with %s, and undoes the edit byte for byte", (_, written) => {
    const bytes = Buffer.from(written);
    const text = textOf(skillOf({ "SKILL.md": bytes }).files["SKILL.md"]);
    const anchor = instructionsOf(text).findLast((one) => text.split(one.text).length === 2).text;
    const edited = entryBytes(apply(bytes, anchor, `${anchor} $& ZZZ`));
    expect(edited.toString().replace(" $& ZZZ", "")).toBe(written);
    expect(edited.length).toBe(bytes.length + 7);
    expect(entryBytes(apply(edited, " $& ZZZ", ""))).toEqual(bytes);
  });
});

test("withoutEntryInstructions keeps the file's encoding and the line ends between the cuts", () => {
  const encode = ENCODINGS["UTF-16BE"];
  const skill = skillOf({ "SKILL.md": encode("---\r\nname: notes\r\n---\r\n- a\r\n- b\n- c\r\n- d\r\n") });
  const [a, , c] = instructionsOf(textOf(skill.files["SKILL.md"]));
  const lean = withoutEntryInstructions(skill, [a, c]);
  expect(entryBytes({ skill: lean })).toEqual(encode("---\r\nname: notes\r\n---\r\n- b\n- d\r\n"));
  expect(() => withoutEntryInstructions(lean, [c])).toThrow(/Cannot remove/);
});
