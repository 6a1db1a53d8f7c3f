import fc from "fast-check";
import { expect, it } from "vitest";
import { fault, NO_USAGE, ok } from "../../src/core/call.js";
import { proposeInOneReply } from "../../src/improver/single-reply.js";
import { skillFromFiles } from "../../src/skill/load.js";
import { storeBytes } from "../../src/util/files.js";
import { makeCall, makeCase, skillText } from "../support/builders.js";

const BODY = "# Rules\n\n- Sign letters as Ada.\n- Write dates with slashes.\n\nKeep paragraphs short.";

function skillOf(files) {
  const stored = Object.entries(files).map(([path, text]) => [path, storeBytes(Buffer.from(text))]);
  return skillFromFiles("skills/letters", Object.fromEntries(stored));
}

const failure = (input, output, { applies = true, ...transcript } = {}) => ({
  case: makeCase({ id: input, input, applies }),
  arm: "alone",
  expected: ['contains "-"'],
  feedback: ["A check failed."],
  transcript: { input, output, steps: [], end: "finished", loaded: ["letters"], chose: false, ...transcript },
  passed: 0,
  failed: 3,
});

const attempt = (replace, reason, byOwner) => ({ proposal: { replace }, patch: "", reason, byOwner });

/** By default the model rewrites the first instruction that it is offered. */
async function propose(fields = {}, { text, stop = "end", words = "New words.", small = true } = {}) {
  const seen = {};
  const model = {
    small,
    async complete({ system, messages, schema }) {
      seen.prompt = system + messages.map((message) => message.text).join("");
      seen.offered = schema.properties.old_instruction.enum;
      const json = JSON.stringify({ old_instruction: seen.offered[0], new_instruction: words, reason: "Because." });
      return ok({ message: { text: text?.(json) ?? json }, stop, usage: NO_USAGE });
    },
  };
  const result = await proposeInOneReply(model, briefOf(fields), makeCall());
  return { ...seen, reply: result.value };
}

const briefOf = (fields) => ({
  skill: skillOf({ "SKILL.md": skillText("letters", BODY) }),
  failures: [failure("Give two dates.", "1/2 and 3/4")],
  passing: [],
  rejected: [],
  neverLoaded: false,
  maxEditChars: 600,
  ...fields,
});

it("offers the instruction that resembles the failure, and keeps its list marker", async () => {
  const { offered, reply } = await propose();
  expect(offered).toEqual(["Write dates with slashes."]);
  expect(reply.proposals).toEqual([{ file: "SKILL.md", find: offered[0], replace: "New words.", why: "Because." }]);
});

it("moves to another failure, and then offers more, as attempts are dropped", async () => {
  const failures = [failure("Give two dates.", "1/2"), failure("End these letters.", "Ada")];
  const after = (count) => propose({ failures, rejected: Array(count).fill(attempt("x", "no gain", false)) });
  expect((await after(1)).offered).toEqual(["Sign letters as Ada."]);
  expect((await after(2)).offered).toHaveLength(4);
});

it("can add an instruction", async () => {
  const { reply } = await propose({ skill: skillOf({ "SKILL.md": skillText("letters", "# Rules") }) });
  expect(reply.proposals[0]).toMatchObject({ file: "SKILL.md", find: "" });
});

it("can mend a reference file", async () => {
  const skill = skillOf({ "SKILL.md": skillText("letters", "Be kind."), "references/a.md": "Shorten\nall dates." });
  expect((await propose({ skill })).reply.proposals[0]).toMatchObject({
    file: "references/a.md",
    find: "Shorten\nall dates.",
  });
});

it.each([
  ["never loads", { neverLoaded: true }],
  ["loads where it should not", { failures: [failure("Add up.", "4", { applies: false, chose: true })] }],
])("rewrites the description of a skill that %s, as valid YAML", async (_, fields) => {
  const text = skillText("letters", BODY, ">\n  Use for\n  everything.\nlicense: MIT");
  const words = 'Use for: "letters" # only';
  const [proposal] = (await propose({ ...fields, skill: skillOf({ "SKILL.md": text }) }, { words })).reply.proposals;
  const changed = skillOf({ "SKILL.md": text.replace(proposal.find, proposal.replace) });
  expect(changed.frontMatter).toEqual({ name: "letters", description: words, license: "MIT" });
});

it("passes on the owner's reasons, and the gate's to a model that is not small", async () => {
  const rejected = [attempt("Use dots.", "Legal objects.", true), attempt("Use stars.", "No gain.", false)];
  const { prompt } = await propose({ rejected });
  expect(prompt).toContain("Legal objects.");
  expect(prompt).not.toContain("Use stars.");
  expect((await propose({ rejected }, { small: false })).prompt).toContain("No gain.");
});

it.each([
  ["cut off, even after whole JSON", { stop: "cut-off" }],
  ["refused", { stop: "refusal" }],
  ["not JSON", { text: (json) => json.slice(0, -5) }],
  ["about an instruction that was not offered", { text: (json) => json.replace("slashes", "dots") }],
  ["without new words", { words: " " }],
])("makes no proposal from a reply that is %s", async (_, answer) => {
  expect((await propose({}, answer)).reply).toEqual({ unusable: expect.any(String) });
});

it("reads a reply among reasoning and fences", async () => {
  const { reply } = await propose({}, { text: (json) => `<think>{"a": 1}</think>\n\`\`\`json\n${json}\n\`\`\`` });
  expect(reply.proposals[0].replace).toBe("New words.");
});

it("passes a fault on", async () => {
  const down = fault("outage", "Down.");
  expect(await proposeInOneReply({ small: true, complete: async () => down }, briefOf({}), makeCall())).toEqual(down);
});

it("fits a small context whatever the brief's size", async () => {
  const long = "word ".repeat(5000);
  const body = Array.from({ length: 300 }, (_, index) => `- Rule ${index} ${"word ".repeat(97)}`).join("\n");
  const { prompt } = await propose({
    skill: skillOf({ "SKILL.md": skillText("letters", body) }),
    failures: Array.from({ length: 100 }, (_, i) => ({
      ...failure(long + i, long),
      expected: [long],
      feedback: [long],
    })),
    rejected: Array(50).fill(attempt(long, long, true)),
  });
  expect(prompt).toContain("Rule 5");
  expect(prompt.length).toBeLessThan(7000);
});

it("only proposes text that occurs exactly once", async () => {
  const piece = fc.constantFrom(
    "- ",
    "1. ",
    "\n",
    "\r\n",
    "\n\n",
    "Write dates. ",
    "Write dates",
    "```",
    "| a |",
    "# ",
  );
  await fc.assert(
    fc.asyncProperty(fc.array(piece, { maxLength: 20 }), async (pieces) => {
      const text = skillText("letters", pieces.join(""));
      const { find } = (await propose({ skill: skillOf({ "SKILL.md": text }) })).reply.proposals[0];
      return find === "" || text.split(find).length === 2;
    }),
  );
});
