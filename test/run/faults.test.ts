import { appendFileSync, chmodSync, cpSync, existsSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { readLines } from "../../src/ledger/trial-file.js";
import { tryLock } from "../../src/util/lock.js";
import { seeded, shuffled } from "../../src/util/random.js";
import { folder } from "../support/builders.js";
import { at, start } from "../support/repo.js";
import { change, obey, skillFiles, world } from "../support/world.js";

// CI sets 100.
const POINTS = Number(process.env.RATCHET_TEST_KILL_POINTS ?? 16);
// An adoption has little more than twenty steps.
const ADOPTION_POINTS = Math.ceil(POINTS / 5);
const CONCURRENCY = 4;
const LONG = 1_800_000;
const SKILLS = ["skills/air/SKILL.md", "skills/sea/SKILL.md"];

function twoFlawedSkills(more = {}) {
  return world({
    files: {
      ...skillFiles("air", { sky: "red" }, { sky: "blue" }, { sky: "blue" }),
      ...skillFiles("sea", { wave: "red" }, { wave: "blue" }),
    },
    proposals: ({ input }) => change(/For (\w+) say red/.exec(input)[1], "red", "blue"),
    config: { concurrency: CONCURRENCY },
    ...more,
  });
}

function copyOf(repo) {
  const copy = at(folder());
  cpSync(repo.root, copy.root, { recursive: true });
  return copy;
}

const withFault = (repo, fault, ...args) =>
  start(["-C", repo.root, ...args], {
    env: { FAULT: fault, NODE_OPTIONS: `--import ${pathToFileURL(resolve("test/support/fault.mjs"))}` },
  }).done;

/** Seeded steps of a command. Most of a sweep's are the writes of trials, so the others get half of the points. */
async function pointsIn(repo, count, ...args) {
  const steps = (await withFault(copyOf(repo), "count", ...args)).stderr.split("\n").at(-1).split(" ");
  const all = shuffled([...steps.keys()], seeded(33));
  const writes = all.filter((step) => steps[step] === "writeFileSync");
  const others = all.filter((step) => steps[step] !== "writeFileSync");
  const points = [...writes.slice(0, count / 2), ...others, ...writes.slice(count / 2)].slice(0, count);
  expect(points).toHaveLength(count);
  return points;
}

async function expectResumes(original, repo, calledBefore, label) {
  expect((await repo.api.ledgerVerify()).ok, label).toBe(true);
  expect(SKILLS.map(repo.read), label).toEqual(SKILLS.map(original.read));
  const { spent } = await repo.api.sweep({ resume: true });

  const { candidates } = await repo.api.queue();
  expect(candidates.map(({ skill, state }) => `${skill} ${state}`).sort(), label).toEqual(["air queued", "sea queued"]);
  const { records } = await repo.api.log();
  expect(
    records.filter(({ type, verdict }) => type === "joint" && verdict === "held"),
    label,
  ).toHaveLength(1);
  const run = records.findLast(({ type }) => type === "run");
  const finished = readLines(repo.root, run.run).filter(({ type }) => type !== "cut");
  expect(new Set(finished.map(({ key }) => key)).size, label).toBe(finished.length);
  // A sweep that died after its last record has nothing to resume.
  if (spent.calls > 0) expect(spent, label).toEqual(run.spent);
  // In flight: the pool's trials, and each skill's improver.
  expect(original.mock.requests.length - calledBefore - run.spent.calls, label).toBeLessThanOrEqual(
    CONCURRENCY + SKILLS.length,
  );
  expect(await repo.api.ledgerVerify(), label).toMatchObject({ ok: true, findings: [] });
}

test.each([
  ["kill", POINTS - ADOPTION_POINTS, null],
  ["full", Math.ceil(POINTS / 8), 3],
])(
  "a sweep that meets a %s at %i seeded points loses nothing, and pays again only for calls in flight",
  async (kind, count, code) => {
    const original = await twoFlawedSkills();
    for (const point of await pointsIn(original, count, "sweep")) {
      const [repo, called] = [copyOf(original), original.mock.requests.length];
      const ended = await withFault(repo, `${kind} ${point}`, "sweep");
      // The disk may fill after the last write.
      if (kind === "kill" || ended.code !== 0) expect(ended.code, `${kind} ${point}: ${ended.stderr}`).toBe(code);
      if (ended.code === 3) expect(ended.stderr).toMatch(/no space left.*--resume/);
      await expectResumes(original, repo, called, `${kind} ${point}`);
    }
  },
  LONG,
);

test.each([
  ["kill", ADOPTION_POINTS],
  ["full", 4],
])(
  "an adoption that meets a %s at %i seeded points is all there or not at all",
  async (kind, count) => {
    const original = await twoFlawedSkills();
    const [{ id, branch }] = (await original.api.improve({ skill: "air" })).candidates;
    const versions = {
      queued: original.read(SKILLS[0]),
      adopted: `${original.git("show", `${branch}:${SKILLS[0]}`)}\n`,
    };
    const args = ["adopt", id, "--reason", "Good"];
    for (const point of await pointsIn(original, count, ...args)) {
      const repo = copyOf(original);
      await withFault(repo, `${kind} ${point}`, ...args);
      expect(Object.values(versions), `${kind} ${point}`).toContain(repo.read(SKILLS[0]));

      const { state } = await repo.api.show({ id });
      expect([repo.read(SKILLS[0]), `${repo.git("show", `HEAD:${SKILLS[0]}`)}\n`], `${kind} ${point}`).toEqual([
        versions[state],
        versions[state],
      ]);
      if (state === "queued") await repo.api.adopt({ id, reason: "Good" });
      expect([repo.git("status", "--porcelain"), repo.git("rev-list", "--count", "HEAD")], `${kind} ${point}`).toEqual([
        "",
        "2",
      ]);
      expect(await repo.api.ledgerVerify()).toMatchObject({ ok: true, findings: [] });
    }
  },
  LONG,
);

test("an adoption whose commit outlives a kill in a slow hook ends up whole", async () => {
  const repo = await twoFlawedSkills();
  const [{ id }] = (await repo.api.improve({ skill: "air" })).candidates;
  repo.write({
    ".git/hooks/pre-commit":
      "#!/bin/sh\ntouch .git/in-hook\nfor i in $(seq 1200); do [ -e .git/go ] && break; sleep 0.1; done\n",
  });
  chmodSync(join(repo.root, ".git/hooks/pre-commit"), 0o755);
  const { child, done } = start(["-C", repo.root, "adopt", id, "--reason", "Good"]);
  await expect.poll(() => existsSync(join(repo.root, ".git/in-hook")), { timeout: 60_000 }).toBe(true);
  await expect(repo.api.reject({ id, reason: "No" })).rejects.toThrow(
    /Another Ratchet process is recording a decision/,
  );
  child.kill("SIGKILL");
  await done;
  expect((await repo.api.show({ id })).state).toBe("queued");

  repo.write({ ".git/go": "" });
  await expect.poll(() => repo.git("rev-list", "--count", "HEAD"), { timeout: 60_000 }).toBe("2");
  expect((await repo.api.show({ id })).state).toBe("adopted");
  expect([repo.git("status", "--porcelain"), repo.read(SKILLS[0]).includes("say blue")]).toEqual(["", true]);
});

test("Ctrl-C exits 3 with a sealed run, and a torn last line after a kill is passed over", async () => {
  for (const signal of ["SIGINT", "SIGKILL"]) {
    let running;
    const original = await twoFlawedSkills({
      answer: (request) =>
        running && original.trials().length > 50 && running.child.kill(signal) ? { hang: true } : obey(request),
    });
    running = start(["-C", original.root, "sweep"]);
    const { code } = await running.done;
    running = undefined;
    const [file] = readdirSync(join(original.root, "ledger/trials"));
    if (signal === "SIGKILL") appendFileSync(join(original.root, "ledger/trials", file), '{"type":"trial","ke');
    else expect([code, (await original.api.ledgerVerify()).findings]).toEqual([3, []]);
    await expectResumes(original, original, 0, signal);
  }
});

test("a lock is held against a live process, and taken over from a dead one or a reused id", async () => {
  const root = folder();
  const release = tryLock(root, "a/b");
  expect(tryLock(root, "a/b")).toBeNull();
  const [holder] = readdirSync(join(root, ".ratchet/locks/a%2Fb"));
  release();
  const [, started, ...rest] = holder.split("_");
  const stale = [["99999999", started], ...(started === "0" ? [] : [[process.pid, "1"]])];
  for (const parts of stale) {
    at(root).write({ [`.ratchet/locks/a%2Fb/${[...parts, ...rest].join("_")}`]: "" });
    tryLock(root, "a/b")();
  }
  expect(readdirSync(join(root, ".ratchet/locks"))).toEqual([]);
});

test("two evaluations at once both reach the ledger", async () => {
  const repo = await twoFlawedSkills();
  const results = await Promise.all([repo.run("eval"), repo.run("eval")]);
  expect(results.map(({ code }) => code)).toEqual([1, 1]);
  expect(await repo.api.ledgerVerify()).toEqual({ ok: true, records: 6, findings: [] });
});

test("a key that a model repeats reaches no file and no output", async () => {
  const key = "sk-made-up-0123456789";
  const repo = await twoFlawedSkills({
    answer: ({ headers }) => `Your key: ${headers.authorization}`,
    agent: { apiKeyEnv: "MADE_UP_KEY" },
  });
  const { stdout, stderr } = await start(["-C", repo.root, "sweep"], { env: { MADE_UP_KEY: key } }).done;
  const [{ id }] = (await repo.api.queue({ all: true })).candidates;
  const shown = JSON.stringify(await repo.api.show({ id, transcripts: true }));
  expect(shown).toContain("Your key: Bearer [redacted]");
  expect(stdout + stderr + shown + JSON.stringify(repo.briefs())).not.toContain(key);
  expect(() => repo.git("grep", "--no-index", "--no-exclude-standard", key)).toThrow();
});
