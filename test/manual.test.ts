// Runs the commands that the manual shows. After a change to what one prints: npx vitest run test/manual.test.ts -u
import { appendFileSync, chmodSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { delimiter, dirname, join, normalize } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { folder } from "./support/builders.js";
import { bin } from "./support/repo.js";
import { shop } from "./support/shop.js";

/** One story: each guide starts where the one before it ended. */
const GUIDES = ["getting-started", "writing-cases", "nights", "deciding", "pull-requests", "failures"];
/** A candidate's id is random, so the pages call the first ones by these. */
const IDS = ["4f1c9a2e", "b83d07c5"];
const PAGES = [
  "README.md",
  "AGENTS.md",
  ...readdirSync("docs", { recursive: true }).flatMap((path) => (path.endsWith(".md") ? join("docs", path) : [])),
];

const read = (path) => readFileSync(path, "utf8");
const blocksOf = (page, language) =>
  [...page.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\`$`, "gms"))].map((match) => match[1]);
const prose = (page) => page.replace(/^ *```.*?^ *```$/gms, "");
/** Without what differs from run to run: ids, times, and what was spent. */
const steady = (text) =>
  text.replace(/\b(\d{8}T\d{6}-\w+|[0-9a-f]{7,}|[\d,.]+ (m?s|tokens|calls|trials))\b|\$\d+\.\d+/g, "");

/** A shell in the shop's repository, where `<model>` is the simulated one. */
async function terminal() {
  const repo = await shop();
  const path = folder({ ratchet: `#!/bin/sh\nexec "${process.execPath}" "${bin()}" "$@"\n` });
  chmodSync(join(path, "ratchet"), 0o755);
  const env = { PATH: path + delimiter + process.env.PATH };
  const ids = [];
  async function type(shown) {
    const command = ids
      .reduce((text, id, index) => text.replaceAll(IDS[index], id), shown)
      .replace("<model>", `simulated --base-url ${repo.mock.origin}`);
    const { stdout, stderr, exitCode } = await execa("sh", ["-c", command], { cwd: repo.root, env, reject: false });
    if (shown.includes("<model>"))
      appendFileSync(join(repo.root, "ratchet.yaml"), "prices: { simulated: { input: 1, output: 5 } }\n");
    for (const { id } of (await repo.api.queue()).candidates) if (!ids.includes(id)) ids.push(id);
    expect(exitCode, `${shown}\n${stderr}`).toBeLessThan(2);
    return { exitCode, output: ids.reduce((text, id, index) => text.replaceAll(id, IDS[index]), stdout) };
  }
  return { repo, type };
}

/** A `console` block with its commands run anew. Output that the page cuts short with "…" is cut at the same line. */
async function replayed(block, type) {
  const lines = [];
  for (const entry of block.split(/^\$ /m).slice(1)) {
    const [command, ...shown] = entry.trimEnd().split("\n");
    const { output, exitCode } = await type(command);
    const printed = output ? output.split("\n") : [];
    const cut = shown.indexOf("…");
    lines.push(`$ ${command}`, ...(cut < 0 ? printed : [...printed.slice(0, cut), "…"]));
    if (exitCode !== 0) lines.push(`(exit code ${exitCode})`);
  }
  return `${lines.join("\n")}\n`;
}

test("the README's start queues a fix, and its case can be run", async () => {
  const { repo, type } = await terminal();
  const readme = read("README.md");
  const commands = blocksOf(readme, "sh")
    .join("")
    .match(/^ratchet [^#\n]*/gm);
  expect(commands.map((command) => command.split(/\s/)[1])).toEqual(["init", "prepare", "sweep"]);
  // There is no terminal to say yes on.
  for (const command of commands) expect((await type(command.replace("prepare", "prepare --yes"))).exitCode).toBe(0);
  const [{ id, verdict }] = (await repo.api.queue()).candidates;
  expect(verdict).toBe("improved");
  await repo.api.adopt({ id, reason: "The period is 60 days" });

  repo.write({ "suites/shop-policy/cases.yaml": blocksOf(readme, "yaml")[0] });
  const { skills } = await repo.api.eval({ cases: ["late-return"], arms: ["alone"] });
  expect(skills[0].arms.alone).toMatchObject({ passed: 3, failed: 0 });
});

test("the README's npm commands exist, and CI runs its tests", () => {
  const readme = read("README.md");
  const { scripts } = JSON.parse(read("package.json"));
  for (const page of PAGES) {
    for (const [, name] of read(page).matchAll(/npm run (?:--silent )?([\w:]+)/g))
      expect(scripts, page).toHaveProperty([name]);
  }
  expect([readme.includes("npm start"), readme.includes("npm test")]).toEqual([true, true]);
  expect(scripts.start).toMatch(/ demo$/);
  expect(read(".ci/run")).toMatch(/^[^#]*\bnpm test\b/m);
});

test("each guide's example prints what the page shows", async () => {
  const { type } = await terminal();
  for (const name of GUIDES) {
    let page = read(`docs/${name}.md`);
    const blocks = blocksOf(page, "console");
    expect(blocks.length, name).toBeGreaterThan(0);
    for (const block of blocks) {
      const fresh = await replayed(block, type);
      if (steady(fresh) !== steady(block)) page = page.replace(block, () => fresh);
    }
    await expect(page).toMatchFileSnapshot(`../docs/${name}.md`);
  }
});

test("the cases that the pages show can be loaded", async () => {
  const { repo } = await terminal();
  const [guide, formats] = [read("docs/writing-cases.md"), read("docs/reference/cases.md")];
  repo.write({
    "suites/shop-policy/guide.yaml": blocksOf(guide, "yaml")[0],
    "suites/shop-policy/sheet.csv": blocksOf(formats, "csv")[0],
    "suites/shop-policy/fixtures/swallowed.ts": "save();",
  });
  const [{ cases }] = (await repo.api.status()).skills;
  // Six are the skill's own evals.
  expect(cases.regression).toBe(6 + 3);
});

test("every link leads to a file, and to a heading in it", () => {
  const anchorsOf = (path) =>
    [...prose(read(path)).matchAll(/^#+ (.*)$/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const links = PAGES.flatMap((page) =>
    [...prose(read(page)).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].map(([, path, anchor]) => ({
      page,
      file: path ? normalize(join(dirname(page), path)) : page,
      anchor,
    })),
  );
  expect(
    links.filter(({ file, anchor }) => !existsSync(file) || (anchor && !anchorsOf(file).includes(anchor))),
  ).toEqual([]);
  const linked = new Set(links.flatMap(({ page, file }) => (page === file ? [] : file)));
  expect(PAGES.slice(1).filter((page) => !linked.has(page))).toEqual([]);
});

test("the source names only pages that exist, and AGENTS.md only files that do", () => {
  const sources = ["src", "bench", "scripts"].flatMap((top) =>
    readdirSync(top, { recursive: true }).flatMap((path) =>
      /^(?!.*node_modules).*\.tsx?$/.test(path) ? join(top, path) : [],
    ),
  );
  const pages = sources.flatMap((path) => read(path).match(/\bdocs\/[\w/-]+\.md/g) ?? []);
  const guide = read("AGENTS.md");
  const files = [...guide.matchAll(/`([a-z]+\/[\w/-]+\.ts)`/g)].map(([, path]) => path);
  expect(files.length).toBeGreaterThan(10);
  expect([...pages, ...files].filter((path) => !existsSync(path) && !existsSync(join("src", path)))).toEqual([]);
  const folders = readdirSync("src").filter((name) => !name.includes("."));
  expect(folders.filter((name) => !guide.includes(`\`${name}/\``))).toEqual([]);
});
