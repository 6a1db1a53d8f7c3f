import { describe, expect, test } from "vitest";
import { folder, skillText } from "../support/builders.js";
import { COLOURS, caseOf, change, FIX, obey, rule, rules, skillFiles, world } from "../support/world.js";

const SKILL = "skills/colours/SKILL.md";
const verdicts = ({ candidates }) => candidates.map(({ verdict, state }) => `${verdict} ${state}`);
const append = (replace) => ({ file: "SKILL.md", find: "", replace, why: "It may help." });
const withCases = (body, cases) => ({
  ...skillFiles("colours", {}, {}),
  [SKILL]: skillText("colours", body),
  "suites/colours/cases.json": JSON.stringify(cases),
});

test("silence is no gain where the checks only forbid things", async () => {
  const expected = [{ "not-contains": "Sorry" }, { "max-words": 30 }];
  const repo = await world({
    files: withCases("Help.", [{ id: "vague", input: "Where is it?", expected }]),
    answer: ({ system }) => (system.includes("Stay quiet") ? "" : "Sorry, I do not know."),
    proposals: [append("Stay quiet when unsure.")],
  });
  const result = await repo.api.improve({ skill: "colours" });
  expect([result.outcome, result.candidates.length]).toEqual(["handoff", 1]);
  expect(result.candidates[0].state).toBe("dropped");
});

describe("four cases of four checks", () => {
  const cases = [..."abcd"].map((id) => ({
    id,
    input: `List them for ${id}.`,
    expected: ["one", "two", "three", "four"].map((word) => ({ contains: word })),
  }));
  const answer = ({ system, input }) => {
    const words = [...system.matchAll(/Mention (\w+)\./g)].map(([, word]) => word);
    return words.filter((word) => !(word === "one" && input.includes(" d.") && system.includes("Hurry"))).join(" ");
  };
  const night = async (text) => {
    const repo = await world({
      files: withCases("Mention one. Mention two.", cases),
      answer,
      proposals: [append(text)],
      config: { gate: { offerTrades: false } },
    });
    return repo.api.improve({ skill: "colours" });
  };

  test("gain when one of two failing checks is mended, in plain facts with no odds", async () => {
    const result = await night("Mention three.");
    expect(verdicts(result)).toEqual(["improved queued"]);
    expect(result.candidates[0].reasons.join(" ")).toMatch(/50% to 75% of its checks/);
    expect(result.candidates[0].reasons.join(" ")).not.toMatch(/odds/);
  });

  test("lose when a check breaks inside a case that already failed", async () => {
    expect(verdicts(await night("Hurry and Mention three."))).toEqual(["regressed dropped"]);
  });
});

describe("a trade", () => {
  const cases = (tags = []) => [
    ...[..."abc"].map((id) => caseOf(id, "sky", "blue")),
    { id: "night", input: "Tell me about sky and about dark.", expected: [{ equals: "green" }], tags },
  ];
  const answer = (request) =>
    request.input.includes("dark") && request.system.includes("Spare the dark") ? "green" : obey(request);
  const files = withCases(rule("sky", "green"), cases());

  test("goes back for repair with the case that it broke, and the repair is queued", async () => {
    const repaired = { ...FIX, replace: `${FIX.replace} Spare the dark.` };
    const repo = await world({ files, answer, proposals: [FIX, repaired] });
    const result = await repo.api.improve({ skill: "colours" });
    expect(repo.briefs()[1].input).toContain("Tell me about sky and about dark.");
    expect([result.outcome, verdicts(result)]).toEqual(["queued", ["regressed dropped", "improved queued"]]);
  });

  test("that cannot be repaired is offered apart from the queue, and needs its own flag", async () => {
    const repo = await world({ files, answer });
    const result = await repo.api.improve({ skill: "colours" });
    const trade = { gained: ["a", "b", "c"], lost: ["night"] };
    expect(result).toMatchObject({
      outcome: "handoff",
      candidates: [{ verdict: "regressed", state: "offered", trade }],
    });
    const [{ id }] = result.candidates;
    expect(await repo.api.queue()).toMatchObject({ candidates: [], offered: [{ id }] });
    await expect(repo.api.adopt({ id, reason: "Worth it" })).rejects.toThrow(/gives up|accept-trade/);
    await repo.api.adopt({ id, reason: "Worth it", acceptTrade: true });
    expect(repo.read(SKILL)).toContain(rule("sky", "blue"));
  });

  test("that tonight's budget cannot test is offered by the next night, under its id", async () => {
    const repo = await world({ files, answer });
    const first = await repo.api.improve({ skill: "colours", maxCalls: 28 });
    expect([first.stopped, verdicts(first)]).toEqual(["calls", ["inconclusive dropped"]]);
    expect(first.handoff.reason).toContain("waits for the budget to test it as a trade");
    await repo.api.sweep();
    expect((await repo.api.queue()).offered).toMatchObject([{ id: first.candidates[0].id }]);
  });

  test("keeps the budget for its proof from the proposals that ranked below it", async () => {
    const weaker = [1, 2, 3].map((n) => ({ ...FIX, replace: `${FIX.replace} Note ${n}.` }));
    const tried = async (maxCalls) => {
      const repo = await world({ files, answer, proposals: [JSON.stringify({ proposals: [FIX, ...weaker] })] });
      return verdicts(await repo.api.improve({ skill: "colours", maxCalls }));
    };
    expect(await tried(200)).toHaveLength(4);
    expect(await tried(50)).toEqual(["regressed offered"]);
  });

  test("is offered by propose too, which exits 1", async () => {
    const repo = await world({ files, answer });
    const from = folder({ "SKILL.md": skillText("colours", rule("sky", "blue")) });
    const { code, json } = await repo.run("propose", "colours", "--from", from);
    expect([code, json.state, json.trade.lost]).toEqual([1, "offered", ["night"]]);
  });

  test("never gives up a critical case, or another skill's", async () => {
    const critical = await world({ files: withCases(rule("sky", "green"), cases(["critical"])), answer });
    expect(verdicts(await critical.api.improve({ skill: "colours" }))).toEqual(["regressed dropped"]);
    const beside = await world({
      files: { ...files, ...skillFiles("art", { sea: "teal" }, { sea: "teal" }) },
      proposals: [{ ...FIX, replace: `${FIX.replace} ${rule("sea", "blue")}` }],
    });
    expect(verdicts(await beside.api.improve({ skill: "colours" }))).toEqual(["regressed dropped"]);
  });
});

describe("a stack", () => {
  const wrong = { sky: "green", sun: "blue", sea: "red", coal: "black" };
  const right = { sky: "blue", sun: "yellow", sea: "teal" };
  const files = skillFiles("colours", wrong, right, { coal: "black" });
  const fixes = Object.keys(right).map((topic) => change(topic, wrong[topic], right[topic]));

  test("loses only the change that broke a held-out case", async () => {
    const answer = (request) =>
      request.input.includes("coal") && request.system.includes(rule("sun", "yellow")) ? "gold" : obey(request);
    const repo = await world({ files, answer, proposals: fixes });
    await repo.api.improve({ skill: "colours" });
    const { candidates } = await repo.api.queue();
    expect(repo.git("show", `${candidates.at(-1).branch}:${SKILL}`)).toContain(rules({ ...right, sun: "blue" }));
  });

  test("says which changes were guarded only as its parts, until a retest or a free night guards them", async () => {
    const repo = await world({ files, proposals: fixes });
    const parts = async () => (await repo.api.queue()).candidates.map(({ guardedIn }) => guardedIn);
    const [first, , top] = (await repo.api.sweep()).skills[0].candidates;
    expect(await parts()).toEqual([top.id, top.id, undefined]);
    await repo.api.retest({ id: first.id });
    expect(await parts()).toEqual([undefined, top.id, undefined]);
    await repo.api.sweep();
    expect(await parts()).toEqual([undefined, undefined, undefined]);
  });
});

test("a stricter alpha raises the bar of a retest", async () => {
  const repo = await world();
  const from = folder({ "SKILL.md": COLOURS[SKILL].replace(FIX.find, FIX.replace) });
  const { id, verdict } = await repo.api.propose({ skill: "colours", from, maxCalls: 22 });
  repo.write({ "ratchet.yaml": JSON.stringify({ ...repo.settings, gate: { alpha: 0.0001 } }) });
  expect([verdict, (await repo.api.retest({ id })).verdict]).toEqual(["inconclusive", "improved"]);
  const { threshold, value } = (await repo.api.show({ id })).proof;
  expect(threshold).toBeGreaterThan(1 / 0.0001);
  expect(value).toBeGreaterThanOrEqual(threshold);
});

test("a handoff gives the reason of the last attempt", async () => {
  const cutOff = { text: "{", stop: "cut-off" };
  const repo = await world({ proposals: [cutOff, change("sky", "green", "pink")] });
  const { handoff } = await repo.api.improve({ skill: "colours", maxAttempts: 2 });
  expect(handoff.reason).toBe("All 2 attempts were used.");
});
