import { renameSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { WatchInput, watch } from "../../src/ops/watch.js";
import { start } from "../support/repo.js";
import { COLOURS, caseOf, obey, skillFiles, world } from "../support/world.js";
import { SKILL, until } from "./support.js";

const MENDED = COLOURS[SKILL].replace("sky say green", "sky say blue");

/** `next` gives all that was reported up to the next wait, in brief. */
function watching(repo, asked = {}) {
  const controller = new AbortController();
  const reports = [];
  const context = { directory: repo.root, emit: () => {}, signal: controller.signal };
  const ended = watch(WatchInput.parse({ repeats: 1, ...asked }), context, async (news) => void reports.push(news));
  onTestFinished(async () => {
    controller.abort();
    await ended.catch(() => {});
  });
  const brief = (news) =>
    news.type === "checked"
      ? news.skills.map(({ name, failing }) => `${name} fails [${failing}]`)
      : { problem: news.message, superseded: "superseded" }[news.type] || [];
  async function next() {
    await vi.waitFor(() => expect(reports.at(-1)?.type).toBe("waiting"), { timeout: 90_000, interval: 25 });
    return reports.splice(0).flatMap(brief);
  }
  return { next, ended };
}

test("a skill is checked again for an atomic save, a new file, a new case or the config, and for nothing else", async () => {
  const repo = await world({ files: { ...COLOURS, ...skillFiles("sounds", { cat: "meow" }, { cat: "meow" }) } });
  const { next } = watching(repo);
  expect(await next()).toEqual(["colours fails [sky,hidden-sky]", "sounds fails []"]);

  repo.write({
    "notes.md": "Unrelated.",
    "skills/sounds/SKILL.md": repo.read("skills/sounds/SKILL.md"),
    saving: MENDED,
  });
  renameSync(join(repo.root, "saving"), join(repo.root, SKILL));
  expect(await next()).toEqual(["colours fails []"]);
  repo.write({ "skills/sounds/references/deep/more.md": "More." });
  expect(await next()).toEqual(["sounds fails []"]);
  repo.write({ "heldout/sounds/new.json": JSON.stringify([caseOf("dog", "dog", "woof")]) });
  expect(await next()).toEqual(["sounds fails [dog]"]);
  repo.write({ "ratchet.yaml": JSON.stringify({ ...repo.settings, concurrency: 2 }) });
  expect(await next()).toHaveLength(2);

  const { records } = await repo.api.log();
  expect(records.filter(({ type }) => type === "run")).toHaveLength(5);
  expect(records.flatMap(({ arms }) => Object.keys(arms ?? {}))).not.toContain("without");
});

test("a save during a check stops it, and the result is of the new bytes", async () => {
  const repo = await world({
    answer: (request) => (request.system.includes("sky say blue") ? obey(request) : { hang: true }),
  });
  const { next } = watching(repo, { skills: ["colours"] });
  await vi.waitFor(() => expect(repo.trials()).not.toEqual([]), { timeout: 90_000 });
  repo.write({ [SKILL]: MENDED });
  expect(await next()).toEqual(["superseded", "colours fails []"]);
});

test("a broken file is named, and the check runs again once it is mended", async () => {
  const repo = await world({ files: { ...COLOURS, [SKILL]: MENDED } });
  const { next } = watching(repo);
  await next();
  for (const [file, broken] of [
    ["suites/colours/cases.json", "[{"],
    [SKILL, ""],
    ["ratchet.yaml", "agnet: {}"],
  ]) {
    const whole = repo.read(file);
    repo.write({ [file]: broken });
    expect(await next()).toEqual([expect.stringContaining(file)]);
    repo.write({ [file]: whole });
    expect(await next()).toEqual(["colours fails []"]);
  }
});

test("the bound on calls covers the whole watch", async () => {
  const repo = await world();
  const { next, ended } = watching(repo, { maxCalls: 12 });
  await next();
  repo.write({ [SKILL]: MENDED });
  await next();
  repo.write({ [SKILL]: COLOURS[SKILL] });
  await expect(ended).rejects.toThrow("needs 5 calls, and the watch's budget has 2 left");
  expect(repo.trials()).toHaveLength(10);
});

test("the command prints results and verify's findings, and ends well on an interrupt", async () => {
  const repo = await world({
    files: { ...COLOURS, [SKILL]: COLOURS[SKILL].replace("description:", "tested: true\ndescription:") },
  });

  const { child, done, output } = start(["watch", "colours", "--repeats", "1"], { cwd: repo.root });
  onTestFinished(() => void child.kill());
  const text = await until(() => output.stdout, "Waiting for a change. Spent: 5 trials");
  expect(text).toMatch(/colours \w+: 2 cases failing \(alone 3\/5\)\n {2}- sky \(alone 0\/1\): /);
  expect(text).toContain(`${SKILL}:3: \`tested\` is ignored`);
  repo.write({ [SKILL]: repo.read(SKILL).replace("sky say green", "sky say blue") });
  const later = await until(() => output.stdout.slice(text.length), "Spent: 10 trials");
  expect(later).toMatch(/passing \(alone 5\/5\).*As before: \d+ finding/s);
  expect(later).not.toContain("is ignored");
  child.kill("SIGINT");
  expect((await done).code).toBe(0);
});

test("a mistyped name and --json are refused at once", async () => {
  const repo = await world();
  await expect(watching(repo, { skills: ["colors"] }).ended).rejects.toThrow('Did you mean "colours"?');
  expect(await repo.run("watch")).toMatchObject({ code: 2, json: { error: { kind: "input" } } });
});
