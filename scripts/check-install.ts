// Installs Ratchet as users do, from a tarball and from a git URL, and runs the loop there on a mock model.
import assert from "node:assert/strict";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import { skillText, write } from "../test/support/builders.js";
import { mockModel } from "../test/support/mock-model.js";

const checkout = resolve(".");
const scratch = mkdtempSync(join(tmpdir(), "ratchet-install-"));
const proposal = { file: "SKILL.md", find: "Say green.", replace: "Say blue.", why: "The sky is blue." };
const mock = await mockModel(({ model, system }: { model: string; system: string }) =>
  model === "improver" ? JSON.stringify(proposal) : (/Say (\w+)/.exec(system)?.[1] ?? "unsure"),
);
const role = (model: string): object => ({ provider: "openai", model, baseUrl: mock.url });

const PROGRAM = `import { type Candidate, ratchet } from "skill-ratchet";
const { candidates }: { candidates: Candidate[] } = await ratchet().queue();
// @ts-expect-error The library is typed, so a missing reason is caught.
const _unused = () => ratchet().adopt({ id: "" });
console.log((await ratchet().adopt({ id: candidates[0]?.id ?? "", reason: "Installed" })).type);
`;

async function check(name: string, source: string): Promise<void> {
  const cwd = join(scratch, name);
  write(cwd, {
    "package.json": '{ "private": true, "type": "module" }',
    ".gitignore": "node_modules\n",
    "program.ts": PROGRAM,
    "ratchet.yaml": JSON.stringify({ agent: { ...role("agent"), loading: "inline" }, improver: role("improver") }),
    "skills/sky/SKILL.md": skillText("sky", "Say green."),
    "suites/sky/cases.yaml": "- { id: colour, input: The sky?, expected: blue }\n",
  });
  await execa("npm", ["install", "--no-audit", "--no-fund", source], { cwd });
  const run = execa({
    cwd,
    extendEnv: false,
    env: { PATH: process.env.PATH, HOME: mkdtempSync(join(scratch, "home-")), TMPDIR: scratch },
  });
  for (const args of [
    "init -q",
    "config user.name Owner",
    "config user.email owner@localhost",
    "add -A",
    "commit -qm Start",
  ]) {
    await run("git", args.split(" "));
  }
  const ratchet = async (...args: string[]) =>
    JSON.parse((await run("node_modules/.bin/ratchet", [...args, "--json"])).stdout);
  assert.equal((await ratchet("improve", "sky")).outcome, "queued");
  assert.equal((await ratchet("demo", "--replay")).skills[0].outcome, "queued");

  const types = ["--typeRoots", join(checkout, "node_modules/@types"), "--types", "node"];
  await run(join(checkout, "node_modules/.bin/tsc"), [
    "program.ts",
    "--strict",
    "--module",
    "nodenext",
    "--skipLibCheck",
    ...types,
  ]);
  assert.equal((await run("node", ["program.js"])).stdout, "adopt");
  console.log(`From ${name}: improve, the replayed demo and the typed library work.`);
}

try {
  await execa("npm", ["pack", "--pack-destination", scratch]);
  await check("a tarball", join(scratch, readdirSync(scratch).find((name) => name.endsWith(".tgz")) ?? ""));
  await check("a git URL", `git+${pathToFileURL(checkout)}`);
} finally {
  await mock.close();
  rmSync(scratch, { recursive: true, force: true });
}
