// A small simulated world for tests of the whole loop: skills hold rules, and a mock model follows them to the letter.
import { onTestFinished } from "vitest";
import { skillText } from "./builders.js";
import { mockModel } from "./mock-model.js";
import { repository } from "./repo.js";

export const rule = (topic, answer) => `For ${topic} say ${answer}.`;
export const rules = (answers) =>
  Object.entries(answers)
    .map(([topic, answer]) => `- ${rule(topic, answer)}`)
    .join("\n");

/** Answers "Tell me about <topic>…" by the last rule for that topic in the system prompt. */
export function obey({ system, input }) {
  const topic = /about (\w+)/.exec(input)?.[1];
  const found = [...system.matchAll(/For (\w+) say (\w+)\./g)].findLast((match) => match[1] === topic);
  return found?.[2] ?? "unsure";
}

export const caseOf = (id, topic, expected, more = {}) => ({
  id,
  input: `Tell me about ${topic}, ${id}.`,
  expected: [{ equals: expected }],
  ...more,
});

/** The files of one skill: what it says, and what its cases expect. */
export function skillFiles(name, says, expects, heldout = {}) {
  const cases = (answers, prefix) =>
    JSON.stringify(Object.entries(answers).map(([topic, answer]) => caseOf(prefix + topic, topic, answer)));
  return {
    [`skills/${name}/SKILL.md`]: skillText(name, rules(says)),
    [`suites/${name}/cases.json`]: cases(expects, ""),
    [`suites/${name}/suite.yaml`]: "builtinTools: []\n",
    ...(Object.keys(heldout).length > 0 && { [`heldout/${name}/cases.json`]: cases(heldout, "hidden-") }),
  };
}

/** `colours` is wrong about the sky. */
export const COLOURS = skillFiles(
  "colours",
  { sky: "green", grass: "green", snow: "white", coal: "black" },
  { sky: "blue", grass: "green", snow: "white" },
  { sky: "blue", coal: "black" },
);

export const change = (topic, from, to) => ({
  file: "SKILL.md",
  find: rule(topic, from),
  replace: rule(topic, to),
  why: `The ${topic} is ${to}.`,
});
export const FIX = change("sky", "green", "blue");

/**
 * A repository whose agent and improver are one mock server. The improver gives `proposals` in turn, then gives up;
 * or `proposals` is a function of its request. `answer` and `proposals` can be replaced on the result.
 */
export async function world({ files = COLOURS, proposals = [FIX], answer = obey, config = {}, agent = {} } = {}) {
  const state = { answer, proposals };
  const mock = await mockModel((request) => {
    if (request.model !== "improver") return state.answer(request);
    const reply =
      typeof state.proposals === "function"
        ? state.proposals(request)
        : (state.proposals[0] ?? { giveUp: "No more ideas." });
    if (Array.isArray(state.proposals)) state.proposals = state.proposals.slice(1);
    return reply.file || reply.giveUp ? JSON.stringify(reply) : reply;
  });
  onTestFinished(() => mock.close());
  const settings = {
    agent: { provider: "openai", model: "agent", baseUrl: mock.url, loading: "inline", ...agent },
    improver: { provider: "openai", model: "improver", baseUrl: mock.url },
    prices: { agent: { input: 1, output: 2 }, improver: { input: 1, output: 2 } },
    sandbox: "off",
    ...config,
  };
  const repo = repository({ "ratchet.yaml": JSON.stringify(settings, null, 2), ...files });
  const of = (isImprover) => mock.requests.filter((request) => (request.model === "improver") === isImprover);
  return Object.assign(state, repo, { mock, settings, trials: () => of(false), briefs: () => of(true) });
}
