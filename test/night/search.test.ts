import { describe, expect, test } from "vitest";
import { folder, skillText } from "../support/builders.js";
import { skillFiles, world } from "../support/world.js";

const SKILL = "skills/colours/SKILL.md";
const verdicts = ({ candidates }) => candidates.map(({ verdict, state }) => `${verdict} ${state}`);
const add = (word, after) => ({
  file: "SKILL.md",
  find: after ?? "",
  replace: `${after ? `${after}\n` : ""}- Use ${word}.`,
  why: `${word} may help.`,
});
const casesOf = (prefix, count, expected = [{ equals: "ok" }]) =>
  JSON.stringify(Array.from({ length: count }, (_, n) => ({ id: prefix + n, input: `Do ${prefix}${n}.`, expected })));

/** `answer` gets the case's id and number, and a test of whether the skill has a word. True stands for "ok". */
function numbered({ cases, heldout = 0, expected, answer, ...more }) {
  return world({
    files: {
      ...skillFiles("colours", {}, {}),
      [SKILL]: skillText("colours", "- Be kind.\n- Be brief."),
      "suites/colours/cases.json": casesOf("c", cases, expected),
      ...(heldout && { "heldout/colours/cases.json": casesOf("h", heldout) }),
    },
    answer({ input, system }) {
      const [, id, n] = /Do (\w(\d+))/.exec(input);
      const said = answer({ id, n: Number(n), has: (word) => system.includes(word) });
      return said === true ? "ok" : said || "no";
    },
    proposals: [],
    ...more,
  });
}
const improve = (repo) => repo.api.improve({ skill: "colours" });
const shown = async (repo, id) => (await repo.text("show", id)).stdout.replace(/\s+/g, " ");

describe("failures that only an earlier night saw", () => {
  async function secondNight(breaks) {
    let night = 1;
    const answer = ({ n, has }) => (n === 0 ? has("ALPHA") : n > 5 || (night === 2 && !(breaks && has("ALPHA"))));
    const repo = await numbered({ cases: 8, answer });
    await improve(repo);
    [night, repo.proposals] = [2, [add("ALPHA")]];
    return improve(repo);
  }

  test("hide no loss once the model has come to pass them", async () => {
    const result = await secondNight(true);
    expect(verdicts(result)).toEqual(["regressed dropped"]);
    expect(result.candidates[0].reasons[0]).toMatch(/^It broke c[1-5]/);
  });

  test("are not counted as a change's gain", async () => {
    expect((await secondNight(false)).accounts[0].summary).toMatch(/^1 case better, none worse/);
  });
});

describe("a skill that never loads, and is wrong too,", () => {
  const DESCRIPTION = { file: "SKILL.md", find: "Rarely useful.", replace: "Use for chores.", why: "It never loads." };
  const BODY = { file: "SKILL.md", find: "Say no.", replace: "Say ok.", why: "The answer is wrong." };
  const unloaded = (proposals) =>
    world({
      files: {
        [SKILL]: skillText("colours", "Be kind.\n\nSay no.", "Rarely useful."),
        "suites/colours/cases.json": casesOf("c", 2),
      },
      agent: { loading: "on-demand" },
      answer({ system, messages }) {
        const loaded = messages.find(({ role }) => role === "tool");
        if (loaded) return /Say (\w+)/.exec(loaded.text)[1];
        return system.includes("for chores") ? { toolCalls: [{ name: "load_skill", args: { name: "colours" } }] } : "?";
      },
      proposals,
    });
  const states = async ({ api }) => (await api.queue()).candidates.map(({ state }) => state);

  test("gets its description mended and then its instructions, and keeps both through an edit", async () => {
    const repo = await unloaded([DESCRIPTION, BODY]);
    expect(verdicts(await improve(repo))).toEqual(["improved queued", "improved queued"]);
    expect((await repo.api.queue()).candidates[0].summary).toMatch(/^loads now, /);
    repo.write({ [SKILL]: repo.read(SKILL).replace("kind", "polite") });
    await repo.api.sweep();
    expect([await states(repo), repo.briefs().length]).toEqual([["queued", "queued"], 2]);
  });

  test("keeps its new description for the next night when the improver fails", async () => {
    const repo = await unloaded([DESCRIPTION, { status: 400 }]);
    expect(verdicts(await improve(repo))).toEqual(["inconclusive dropped"]);
    repo.proposals = [BODY];
    await repo.api.sweep();
    expect(await states(repo)).toEqual(["queued", "queued"]);
  });
});

test("a fix of one failure among sixty is found, whichever that is", async () => {
  for (const mended of [0, 30, 59]) {
    const answer = ({ n, has }) => n === mended && has("ALPHA");
    const repo = await numbered({ cases: 60, answer, proposals: [add("ALPHA")] });
    expect(verdicts(await improve(repo)), `c${mended}`).toEqual(["improved queued"]);
  }
});

test("a gain that leaves the skill behind having none says both", async () => {
  const answer = ({ n, has }) => !has("Be kind") || (n < 3 && has("ALPHA"));
  const repo = await numbered({ cases: 8, answer, proposals: [add("ALPHA")] });
  const { candidates, handoff } = await improve(repo);
  expect(await shown(repo, candidates[0].id)).toMatch(/3 cases better, worse than no skill.*No case got worse than/);
  expect(handoff.advice).toEqual([expect.stringContaining("does better with no skill at all")]);
});

test("a trade within the same cases names the checks that it mends", async () => {
  const expected = ["aa", "bb", "cc", "dd"].map((contains) => ({ contains }));
  const answer = ({ has }) => (has("ALPHA") ? "bb cc dd" : "aa");
  const repo = await numbered({ cases: 4, expected, answer, proposals: [add("ALPHA")] });
  const [{ id, trade }] = (await improve(repo)).candidates;
  expect(trade).toEqual({ gained: ["c0", "c1", "c2", "c3"], lost: ["c0", "c1", "c2", "c3"] });
  expect(await shown(repo, id)).toMatch(/12 checks better, 4 worse.*Broke: contains "aa"\. Mended: contains "bb"/);
});

test("a change that stood on one which is taken out is reported, and the improver hears of it", async () => {
  const answer = ({ id, n, has }) => (id === "h0" ? !has("ALPHA") : n > 2 || has(n === 0 ? "ALPHA" : "BETA"));
  const proposals = [add("ALPHA"), add("BETA", "- Use ALPHA."), add("BETA")];
  const repo = await numbered({ cases: 6, heldout: 1, answer, proposals });
  expect(verdicts(await improve(repo)).slice(0, 3)).toEqual([
    "regressed dropped",
    "invalid dropped",
    "improved queued",
  ]);
  expect(repo.briefs()[2].input).toContain("Use BETA.");
});

describe("a trade that races a clean change", () => {
  const answer = ({ n, has }) => (n < 6 ? has("ALPHA") : n === 6 ? has("BETA") : !has("ALPHA") || has("GAMMA"));
  const race = JSON.stringify({ proposals: [add("ALPHA"), add("BETA", "- Be kind.")] });

  test("still goes back for repair", async () => {
    const repo = await numbered({ cases: 8, answer, proposals: [race, add("ALPHA with GAMMA")] });
    expect(verdicts(await improve(repo))).toEqual(["improved queued", "regressed dropped", "improved queued"]);
    expect(repo.briefs()[1].input).toMatch(/Repair this change[\s\S]*Do c7/);
  });

  test("is listed once, as the offer", async () => {
    const repo = await numbered({ cases: 8, answer, proposals: [race] });
    expect(verdicts(await improve(repo))).toEqual(["improved queued", "regressed offered"]);
  });
});

test("the night after an edit to a skill tries its waiting change there, with no call to the improver", async () => {
  const repo = await numbered({ cases: 4, answer: ({ n, has }) => n > 0 || has("ALPHA"), proposals: [add("ALPHA")] });
  const [{ id }] = (await improve(repo)).candidates;
  repo.write({ [SKILL]: repo.read(SKILL).replace("kind", "polite") });
  await repo.api.sweep();
  expect((await repo.api.queue()).candidates).toMatchObject([{ state: "queued", replaces: id }]);
  expect(repo.briefs()).toHaveLength(1);
});

test.each([
  ["nothing, after the same tool call", ""],
  ["a dash", "-"],
])("saying %s mends no check on the answer", async (_name, silence) => {
  const expected = [{ "tool-called": "read_file" }, { "not-contains": "Sorry" }, { "max-words": 30 }];
  const repo = await world({
    files: { [SKILL]: skillText("colours", "Help."), "suites/colours/cases.json": casesOf("c", 2, expected) },
    answer({ system, messages }) {
      if (!messages.some(({ role }) => role === "tool"))
        return { toolCalls: [{ name: "read_file", args: { path: "x" } }] };
      return system.includes("quiet") ? silence : "Sorry, no idea.";
    },
  });
  const from = folder({ "SKILL.md": skillText("colours", "Help. Stay quiet when unsure.") });
  expect(await repo.api.propose({ skill: "colours", from })).toMatchObject({ state: "dropped" });
});
