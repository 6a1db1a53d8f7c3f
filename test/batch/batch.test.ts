import { readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test } from "vitest";
import { ratchet } from "../../src/index.js";
import { bin } from "../support/repo.js";
import { COLOURS, obey, world } from "../support/world.js";
import { launch, until } from "../workers/redis.js";
import { mockBatches } from "./mock-batches.js";

const AGENTS = {
  anthropic: { provider: "anthropic" },
  chat: { provider: "openai" },
  responses: { provider: "openai", api: "responses" },
};
const ALONE = { arms: ["alone"], repeats: 2 };

async function batched(api, { answer = obey, agent, ...more } = {}) {
  const state = { answer };
  const vendor = await mockBatches((request) => state.answer(request));
  onTestFinished(() => vendor.close());
  const repo = await world({ agent: { ...AGENTS[api], baseUrl: vendor.url, ...agent }, ...more });
  const notes = [];
  const library = (signal) =>
    ratchet({ directory: repo.root, signal, onEvent: (event) => event.message && notes.push(event.message) });
  const lines = () =>
    readdirSync(join(repo.root, "ledger/trials"))
      .flatMap((name) => repo.read(`ledger/trials/${name}`).trim().split("\n"))
      .map(JSON.parse);

  /** Kills the command once it has submitted a batch. */
  async function crash() {
    vendor.held = true;
    const args = [bin(), "eval", "--batch", "--arms", "alone", "--repeats", "2"];
    const command = launch(process.execPath, args, { cwd: repo.root });
    onTestFinished(() => command.end());
    await command.says(/Waiting for the batch/);
    await command.end();
    vendor.held = false;
  }
  return Object.assign(state, {
    vendor,
    notes,
    lines,
    crash,
    eval: (input, signal) => library(signal).eval({ batch: true, ...ALONE, ...input }),
    sweep: () => library().sweep({ batch: true }),
  });
}

describe.each(Object.keys(AGENTS))("%s", (api) => {
  test("a batch outlasts the trial's deadline, and gives a direct run's results at half its price", async () => {
    const repo = await batched(api, { agent: { timeout: 1 } });
    repo.vendor.held = true;
    const running = repo.eval();
    await until(() => repo.vendor.batches.length > 0);
    await sleep(1100);
    repo.vendor.held = false;
    const batch = await running;
    expect([repo.vendor.batches.length, repo.vendor.items().length, repo.vendor.requests.length]).toEqual([1, 10, 0]);
    expect(api === "anthropic" ? repo.vendor.batches[0].deleted : repo.vendor.files.size === 0).toBe(true);

    const direct = await (await batched(api)).eval({ batch: false });
    expect(batch.skills[0].cells).toEqual(direct.skills[0].cells);
    expect(batch.spent).toEqual({ ...direct.spent, usd: expect.closeTo(direct.spent.usd / 2, 8) });
    expect(batch.skills[0].failing).toEqual(["sky", "hidden-sky"]);
  });

  test("errored, expired, cancelled and missing items are errors, and are run again on resumption", async () => {
    const ends = { grass: { status: 500 }, snow: { unrun: "expired" }, coal: { unrun: "cancelled" } };
    const answer = ({ input }) =>
      ends[/about (\w+)/.exec(input)[1]] ?? (/hidden/.test(input) ? "blue" : { missing: true });
    const repo = await batched(api, { answer });
    const [skill] = (await repo.eval()).skills;
    expect(skill.arms.alone).toMatchObject({ passed: 2, failed: 0, errors: 8 });
    expect(skill.cells.flatMap(({ why }) => why).join(" ")).toMatch(/no result.*answered 500.*expired.*was cancelled/);
    repo.answer = obey;
    expect((await repo.eval({ resume: true })).skills[0].complete).toBe(true);
    expect(repo.vendor.batches.map(({ items }) => items.length)).toEqual([10, 8]);
  });
});

describe.each(["anthropic", "responses"])("%s", (api) => {
  test("a stop cancels the batch and keeps what had finished", async () => {
    const repo = await batched(api, {
      answer: (request) => (/sky/.test(request.input) ? { hang: true } : obey(request)),
    });
    const controller = new AbortController();
    const running = repo.eval({}, controller.signal);
    await until(() => repo.vendor.batches.length > 0);
    controller.abort();
    const { stopped, skills } = await running;
    expect([stopped, repo.vendor.batches[0].cancelled]).toEqual(["interrupted", true]);
    expect(skills[0].arms.alone).toMatchObject({ passed: 6, failed: 0, errors: 0 });
    repo.answer = obey;
    expect((await repo.eval({ resume: true })).skills[0].arms.alone).toMatchObject({ passed: 6, failed: 4 });
    expect(repo.vendor.batches.map(({ items }) => items.length)).toEqual([10, 4]);
  });

  test("a batch from before a crash is collected on resumption, even without the flag", async () => {
    const repo = await batched(api);
    await repo.crash();
    const part = await repo.eval({ resume: true, maxCalls: 3 });
    expect(part).toMatchObject({ stopped: "calls", spent: { trials: 3 } });
    const { spent, skills } = await repo.eval({ resume: true, batch: false });
    expect([spent.calls, spent.trials, skills[0].complete]).toEqual([10, 10, true]);
    expect([repo.vendor.items().length, repo.vendor.requests.length]).toEqual([10, 0]);
  });

  test("a server with no batch API, or a refused key, stops the command", async () => {
    const repo = await batched(api);
    repo.vendor.intercept = () => ({ status: 404 });
    await expect(repo.eval()).rejects.toThrow("has no batch API. Run the command without --batch.");
    repo.vendor.intercept = () => ({ status: 401 });
    await expect(repo.eval()).rejects.toThrow("the key is missing or was refused");
  });
});

test("another run is never served a crashed run's batch", async () => {
  const repo = await batched("chat");
  await repo.crash();
  repo.answer = () => "blue";
  expect((await repo.eval()).skills[0].failing).toEqual(["grass", "snow", "hidden-coal"]);
  expect(repo.vendor.items()).toHaveLength(20);
});

test("a sweep batches its baseline and its guard, and never the proof", async () => {
  const repo = await batched("anthropic");
  const { skills } = await repo.sweep();
  expect(skills[0].candidates).toMatchObject([{ verdict: "improved" }]);
  const count = (...phases) => repo.lines().filter(({ phase }) => phases.includes(phase)).length;
  for (const phase of ["measure", "without", "guard", "prove"]) expect(count(phase)).toBeGreaterThan(0);
  expect(repo.vendor.items()).toHaveLength(count("measure", "without", "guard"));
  expect(repo.vendor.requests).toHaveLength(count("screen", "look", "prove", "heldout", "confirm", "erosion"));
});

test("trials that offer tools run as usual, with a warning", async () => {
  const repo = await batched("chat", { agent: { loading: "on-demand" } });
  await repo.eval({ arms: ["without", "alone"] });
  expect(repo.vendor.items().map(({ request }) => request.tools)).toEqual(Array(10).fill([]));
  expect(repo.vendor.requests.map(({ tools }) => tools)).toEqual(Array(10).fill(["load_skill"]));
  expect(repo.notes).toContain("colours has trials that offer tools. They run as usual, at the full price.");
});

test("a large batch goes in portions, and ends within one request of the dollar bound", async () => {
  // Each answer costs a tenth of a cent in a batch.
  const repo = await batched("chat", { answer: () => ({ text: "blue", usage: { input: 0, output: 1000 } }) });
  const { stopped, spent } = await repo.eval({ repeats: 100, maxUsd: 0.05 });
  expect([stopped, spent.calls]).toEqual(["usd", repo.vendor.items().length]);
  expect(spent.usd).toBeGreaterThanOrEqual(0.05);
  expect(spent.usd).toBeLessThanOrEqual(0.051);
  expect(repo.vendor.batches.length).toBeLessThan(6);
});

test("the budget of minutes ends the wait", async () => {
  const repo = await batched("chat", { answer: () => ({ hang: true }) });
  expect(await repo.eval({ maxMinutes: 0.04 })).toMatchObject({ stopped: "minutes", spent: { trials: 0 } });
  expect(repo.vendor.batches).toMatchObject([{ cancelled: true }]);
});

test("a failed poll is repeated, and a failed submission is not", async () => {
  const repo = await batched("anthropic");
  let polls = 0;
  repo.vendor.intercept = ({ method }) => method === "GET" && ++polls < 3 && { status: 503 };
  expect((await repo.eval()).skills[0].complete).toBe(true);
  let posts = 0;
  repo.vendor.intercept = () => ++posts && { status: 503 };
  expect([(await repo.eval()).skills[0].arms.alone.errors, posts]).toEqual([10, 1]);
});

test("an answer whose judge the budget refused is not bought or counted again", async () => {
  const cases = JSON.stringify([{ id: "one", input: "Hello.", expected: [{ judge: "It is kind." }] }]);
  const files = { ...COLOURS, "suites/colours/cases.json": cases, "heldout/colours/cases.json": "[]" };
  const judge = { provider: "command", command: ["echo", "{}"] };
  const repo = await batched("chat", { files, config: { judge } });
  const first = await repo.eval({ maxCalls: 2 });
  expect(first).toMatchObject({ stopped: "calls", spent: { trials: 0, calls: 2 } });
  const second = await repo.eval({ resume: true });
  expect([second.spent.trials, second.spent.usd, repo.vendor.items().length]).toEqual([2, first.spent.usd, 2]);
});

test("a provider with no batch API is refused before anything is spent", async () => {
  const repo = await batched("chat", { config: { agent: { provider: "command", command: ["true"] } } });
  await expect(repo.eval()).rejects.toThrow("The command provider has no batch API.");
});
