import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test, vi } from "vitest";
import { parse } from "yaml";
import { folder, skillText } from "../support/builders.js";
import { mockGitHub } from "../support/mock-github.js";
import { bin, repository } from "../support/repo.js";
import { COLOURS, world } from "../support/world.js";

const MENTION = "Use ratchet://skill/colours.";
const jobsOf = (repo, name) => parse(repo.read(`.github/workflows/ratchet-${name}.yml`)).jobs;

async function initialised(agent) {
  const repo = repository({ ...COLOURS, ".gitignore": "*.tgz\n", "ratchet.yaml": JSON.stringify({ agent }) });
  await repo.api.init({ ci: "github" });
  return repo;
}

/** Runs a job's steps from the first that calls Ratchet, without those that need root. Gives the job's summary. */
async function run(clone, { steps }) {
  const temp = folder({ ratchet: `#!/bin/sh\nexec "${process.execPath}" "${bin()}" "$@"\n`, summary: "" });
  chmodSync(join(temp, "ratchet"), 0o755);
  const summary = join(temp, "summary");
  const env = { PATH: `${temp}:${process.env.PATH}`, RUNNER_TEMP: temp, GITHUB_STEP_SUMMARY: summary, BASE: "main" };
  for (const { run: script } of steps.filter((step) => /^(ratchet|if) /.test(step.run ?? "")))
    await execa("bash", ["-e", "-c", script], { cwd: clone.root, env });
  return readFileSync(summary, "utf8");
}

test
  .skipIf(spawnSync("actionlint", ["--version"]).error)
  .each([[undefined], [{ provider: "claude-code" }], [{ provider: "codex", model: "any", login: true }]])(
  "pass actionlint with %o",
  async (agent) => {
    const repo = await initialised(agent);
    expect(spawnSync("actionlint", { cwd: repo.root, encoding: "utf8" })).toMatchObject({ stdout: "", status: 0 });
  },
);

test("install pinned releases with no variable, log Codex in, and spend nothing on a fork", async () => {
  const repo = await initialised({ provider: "codex", model: "any", login: true, headers: { team: "$TEAM" } });
  repo.commit();
  const { verify, check } = jobsOf(repo, "check");
  const scripts = check.steps.map((step) => step.run).join("\n");
  const [, tarball] = /npm install --global "\$GITHUB_WORKSPACE\/(\S+)" @openai\/codex@\d+\.\d+\.\d+\n/.exec(scripts);
  expect(repo.git("ls-files", tarball)).toBe(tarball);
  expect(execFileSync("tar", ["-tzf", tarball], { cwd: repo.root, encoding: "utf8" })).toMatch(
    /^[^/]+\/package.json$/m,
  );
  expect(scripts).toMatch(/printenv OPENAI_API_KEY \| codex login[\s\S]*ratchet check/);
  expect(Object.keys(check.steps.at(-2).env)).toEqual(["GITHUB_TOKEN", "OPENAI_API_KEY", "TEAM"]);
  expect(check.if).toContain("head.repo.full_name == github.repository");
  expect([verify.if, JSON.stringify(verify)]).toEqual([undefined, expect.not.stringMatching(/secrets\.|vars\./)]);
});

test("pin the CLIs that Ratchet is tested with", async () => {
  const tested = readFileSync("scripts/test-agent-clis.sh", "utf8");
  for (const [provider, variable] of Object.entries({ "claude-code": "CLAUDE_CODE", codex: "CODEX" })) {
    const [, release] = new RegExp(`^${variable}=(.+)$`, "m").exec(tested);
    const repo = await initialised({ provider, model: "any" });
    expect(repo.read(".github/workflows/ratchet-nightly.yml")).toContain(`/${provider}@${release}\n`);
  }
});

test("verify --base fails on the debts that a change brings, and only warns of older ones", async () => {
  const repo = repository({ ...COLOURS, "skills/old/SKILL.md": skillText("old", "Be brief."), "AGENTS.md": MENTION });
  const failures = async (input) => {
    const { ok, skills } = await repo.api.verify(input);
    const errors = ({ name, findings }) => findings.flatMap((f) => (f.level === "error" ? `${name} ${f.code}` : []));
    return [ok, ...skills.flatMap(errors)];
  };
  expect(await failures()).toEqual([false, "old untested", "old unused"]);
  expect(await failures({ base: "main" })).toEqual([true]);
  repo.git("rm", "-rq", "suites", "heldout");
  repo.write({ "skills/new/SKILL.md": skillText("new", "Be kind."), "AGENTS.md": "Use ratchet://skill/new." });
  expect(await failures({ base: "main" })).toEqual([false, "colours untested", "colours unused", "new untested"]);
});

test("pass on the pull request that adds them, and then bring a night to a protected repository", async () => {
  const repo = await world();
  const config = repo.read("ratchet.yaml");
  repo.git("rm", "-rq", "ratchet.yaml", "suites", "heldout");
  repo.commit();
  const hub = await mockGitHub(repo);
  const init = { ...COLOURS, "ratchet.yaml": config };
  repo.git("checkout", "-qb", "init");
  repo.write(init);
  await repo.api.init({ ci: "github" });
  repo.commit();
  vi.stubEnv("GITHUB_REF", "refs/pull/9/merge");
  const { verify, check } = jobsOf(repo, "check");
  await run(repo, verify);
  expect([await run(repo, check), repo.trials()]).toEqual([expect.stringContaining("check: passed"), []]);
  expect((await repo.api.status()).skills).toMatchObject([{ enforced: true }]);

  const main = hub.onMain(({ git }) => git("pull", "-q", repo.root, "init"));
  expect(await run(hub.clone(), jobsOf(repo, "nightly").sweep)).toContain("colours");
  expect([hub.pulls.length, hub.bare.git("rev-parse", "main")]).toEqual([1, main]);
  expect(hub.bare.git("ls-tree", "--name-only", "ratchet-ledger")).toMatch(/candidates[\s\S]*ledger/);

  // The night found the skill failing. That holds up neither its own pull request nor anyone else's.
  for (const branch of ["ratchet/colours/queue", "main"]) {
    const clone = hub.clone();
    clone.git("checkout", "-q", branch);
    await run(clone, verify);
  }
});
