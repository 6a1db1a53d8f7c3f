// What a provider's behaviour comes to in a whole command.
import { afterEach, expect, test, vi } from "vitest";
import { obey, skillFiles, world } from "../support/world.js";
import { start } from "./hosted.js";

const OVERLOADED = { status: 529, body: { type: "error", error: { type: "overloaded_error", message: "Overloaded" } } };
const files = skillFiles("colours", { sky: "blue", grass: "green" }, { sky: "blue", grass: "green" });
const armOf = async (repo) => (await repo.api.eval({ arms: ["alone"] })).skills[0].arms.alone;

afterEach(() => vi.restoreAllMocks());

test("an overload that outlasts a trial's timeout is ridden out, in few calls", async () => {
  let until;
  const answer = (request) => {
    until ??= performance.now() + 2500;
    return performance.now() < until ? OVERLOADED : obey(request);
  };
  const repo = await world({ files, answer, agent: { timeout: 2 } });
  expect(await armOf(repo)).toMatchObject({ passed: 6, errors: 0 });
  expect(repo.trials().length).toBeLessThan(30);
});

test("an overload is given up after ten minutes", async () => {
  const now = performance.now.bind(performance);
  let minutes = 0;
  vi.spyOn(performance, "now").mockImplementation(() => now() + minutes * 60_000);
  const { ask, requests } = await start("anthropic", () => {
    minutes += 6;
    return OVERLOADED;
  });
  expect((await ask()).fault).toEqual({ kind: "outage", message: expect.stringMatching(/10 minutes.*Overloaded/) });
  expect(requests).toHaveLength(3);
});

test("an overload ends with the time budget, as an incomplete run", async () => {
  const repo = await world({ files, answer: () => OVERLOADED, config: { budget: { minutes: 0.01 } } });
  expect((await repo.run("eval")).code).toBe(3);
});

test("a spent allowance stops the command, and says when to go on", async () => {
  const repo = await world({ files, answer: () => ({ status: 429, headers: { "retry-after": "7200" } }) });
  await expect(armOf(repo)).rejects.toMatchObject({
    kind: "incomplete",
    message: expect.stringMatching(/--resume after .* UTC/),
  });
});

const caseFiles = (expected) => ({
  ...files,
  "suites/colours/cases.json": JSON.stringify([{ id: "form", input: "Which form?", expected }]),
});

test.each([
  ["an empty reply", ""],
  ["blank space", " \n"],
  ["thinking and nothing else", "<think>Green.</think>"],
  ["a refusal", { text: "I can't help.", stop: "refusal" }],
  ["a filter's error", { status: 400, body: { error: { code: "content_filter", message: "Filtered." } } }],
])("%s does not pass checks that only forbid things", async (_, reply) => {
  const repo = await world({ files: caseFiles([{ "not-contains": "blue" }]), answer: () => reply });
  expect(await armOf(repo)).toMatchObject({ passed: 0, failed: 3 });
});

test("thinking in the reply is not graded", async () => {
  const answer = () => "<think>The blue form? No.</think> Use the green form.";
  const wrong = await world({ files: caseFiles([{ contains: "blue" }]), answer });
  const right = await world({ files: caseFiles([{ "not-contains": "blue" }, { contains: "green" }]), answer });
  expect([(await armOf(wrong)).passed, (await armOf(right)).passed]).toEqual([0, 3]);
});

test("thinking that uses up the owner's limit does not count against the skill", async () => {
  const answer = () => ({ text: "<think>First, the", stop: "cut-off" });
  const repo = await world({ files: caseFiles(["green"]), answer, agent: { maxTokens: 50 } });
  expect(await armOf(repo)).toMatchObject({ passed: 0, failed: 0, errors: 3 });
});
