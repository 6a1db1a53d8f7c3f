import { expect, test } from "vitest";
import { fault, NO_USAGE, ok } from "../../src/core/call.js";
import { vetProposal } from "../../src/improver/rules.js";
import { proposeInOneReply } from "../../src/improver/single-reply.js";
import { makeCall, skillText } from "../support/builders.js";
import { makeBrief, makeExample, skillOf } from "./briefs.js";

const skill = skillOf({ "SKILL.md": skillText("notes", "Name the desk: sales, repairs or billing.") });

function needs(term, input, missed, kind = "equals") {
  const subject = { input, checks: [{ kind, text: term, negated: false }] };
  return makeExample(input, { subject, feedback: missed ? [`The answer should be "${term}".`] : [] });
}
const failures = [
  needs("billing", "I was charged twice this month", true),
  needs("repairs", "My kettle leaks", true),
  needs("repairs", "The fan rattles", true),
];
const passing = [
  needs("billing", "Send my invoice"),
  needs("sales", "Any discounts?"),
  needs("sales", "A quote, please"),
];

/** By default the model answers with three phrases that show which answer it was asked about. */
async function propose(fields = {}, phrasesOf = (term) => ["a", "b", "c"].map((letter) => `${letter} ${term[0]}`)) {
  const asked = [];
  const complete = async ({ messages }) => {
    asked.push(messages.at(-1).text);
    const term = /^Answer: (.*)/.exec(asked.at(-1))?.[1];
    return ok({
      message: { text: JSON.stringify(term ? { phrases: phrasesOf(term) } : {}) },
      stop: "end",
      usage: NO_USAGE,
    });
  };
  const brief = makeBrief({ skill, failures, passing, ...fields });
  const [proposal] = (await proposeInOneReply({ small: true, complete }, brief, makeCall())).value.proposals ?? [];
  const cases = [...brief.failures, ...brief.passing].map((example) => example.case);
  const vetting = proposal && vetProposal({ ...brief, proposal, cases, earlier: [] });
  const added = vetting?.skill.body.slice(brief.skill.body.length).trim().split("\n");
  return { asked, proposal, added, problems: vetting?.problems };
}

test("each missed answer gets a rule, the most missed first, from its failing and passing requests", async () => {
  const { asked, added, problems } = await propose();
  expect(asked).toEqual([
    "Answer: repairs\nRequests:\n- My kettle leaks\n- The fan rattles",
    "Answer: billing\nRequests:\n- I was charged twice this month\n- Send my invoice",
  ]);
  expect(added).toEqual([
    'For "a r" or "b r" or "c r", reply only: repairs',
    'For "a b" or "b b" or "c b", reply only: billing',
  ]);
  expect(problems).toEqual([]);
});

test("an answer that is only a part of the reply is not made the whole of it", async () => {
  const some = ["sales", "sales", "repairs", "repairs"].map((term, n) =>
    needs(term, `Request ${n}`, n === 0, "contains"),
  );
  expect((await propose({ failures: some.slice(0, 1), passing: some.slice(1) })).added).toEqual([
    'For "a s" or "b s" or "c s", use: sales',
  ]);
});

test("where room is short, phrases go before rules do", async () => {
  expect((await propose({ maxEditChars: 85 })).added).toEqual([
    'For "a r" or "b r", reply only: repairs',
    'For "a b" or "b b", reply only: billing',
  ]);
});

test.each([50, 200, 600, 5000])("forty answers give a valid change within %i characters", async (maxEditChars) => {
  const terms = Array.from({ length: 40 }, (_, n) => `desk_${n + 10}`);
  const { problems, asked } = await propose({
    skill: skillOf({ "SKILL.md": skillText("notes", terms.map((term) => `- ${term}`).join("\n")) }),
    failures: terms.flatMap((term) => [needs(term, `One ${term}`, true), needs(term, `Two ${term}`, true)]),
    maxEditChars,
  });
  expect(problems).toEqual([]);
  expect(asked.length).toBeLessThanOrEqual(12);
});

test("a phrase that copies a case, or says what the skill says, is left out", async () => {
  const { added, problems } = await propose({}, (term) => [
    "I was charged twice this month",
    term,
    `"odd"\n${term[0]}?`,
  ]);
  expect(added).toEqual(['For "odd r", reply only: repairs', 'For "odd b", reply only: billing']);
  expect(problems).toEqual([]);
});

test("a repair starts from the cases that broke", async () => {
  const { proposal } = await propose();
  const { asked } = await propose({
    repair: { proposal, mended: [], broke: [needs("sales", "A quote, please", true)] },
  });
  expect(asked[0]).toBe("Answer: sales\nRequests:\n- A quote, please\n- Any discounts?");
  expect(asked).toHaveLength(3);
});

test("after a miss it asks in another order, since a steady model would repeat itself", async () => {
  const { proposal, asked } = await propose();
  const again = await propose({ rejected: [{ proposal, patch: "", reason: "No gain.", byOwner: false }] });
  expect(again.asked.filter((text) => asked.includes(text))).toEqual([]);
});

test.each([
  ["the skill does not name the answers", { skill: skillOf({ "SKILL.md": skillText("notes", "Name the desk.") }) }],
  ["all cases need one answer", { failures: failures.slice(1), passing: [] }],
  ["it is the fifth attempt", { attempt: 5 }],
])("it rewrites an instruction when %s", async (_, fields) => {
  expect((await propose(fields)).asked).toEqual([expect.stringMatching(/^Instructions:/)]);
});

test("a fault is passed on", async () => {
  const down = fault("outage", "Down.");
  const brief = makeBrief({ skill, failures, passing });
  expect(await proposeInOneReply({ small: true, complete: async () => down }, brief, makeCall())).toEqual(down);
});
