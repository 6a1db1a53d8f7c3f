import { z } from "zod";
import { type Call, ok, type Result } from "../core/call.js";
import type { Message, Model } from "../core/model.js";
import type { Attempt, Brief, Example, ImproverReply, Proposal } from "../core/proposal.js";
import type { Skill } from "../core/skill.js";
import { instructionsOf } from "../skill/instructions.js";
import { oneLine } from "../util/text.js";
import { chooseFew, groupByCause } from "./causes.js";
import { mixUpsIn, proposeRules } from "./mix-ups.js";
import { CUT_OFF, jsonIn, replyWith } from "./reply.js";

// With these limits the prompt stays under 7,000 characters, whatever the brief holds.
const MOST_CHOICES = 6;
const LONGEST_CHOICE = 500;
const LONGEST_QUOTE = 300;
const MOST_ATTEMPTS = 2;
/** Every third attempt also offers instructions that do not resemble the failure. */
const WIDEN_EVERY = 3;
const REWRITE_EVERY = 5;

const SYSTEM = "You correct mistakes in instructions.";
const MISSING = "An instruction is missing.";

const FORMAT = "Reply in JSON with old_instruction, new_instruction and reason.";

/** Without one worked example, a small model often writes an answer to the request in place of an instruction. */
const WORKED_EXAMPLE: Message[] = [
  {
    role: "user",
    text: `Instructions:
- Start each note with a greeting and the reader's name.

Request: Tell Sam that the build is done.
Wrong answer: Hello Sam, the build is done.
Feedback: The answer contains "Hello", which it must not.

${taskFor('not-contains "Hello"')} ${FORMAT}`,
  },
  {
    role: "assistant",
    text: `{ "old_instruction": "Start each note with a greeting and the reader's name.", \
"new_instruction": "Start each note with only the reader's name.", \
"reason": "The old instruction asked for a greeting, so the answer had one." }`,
    toolRequests: [],
  },
];

const Reply = z.object({ old_instruction: z.string(), new_instruction: z.string().trim().min(1), reason: z.string() });

/** Something that the model may rewrite, and how its new words become a change. */
interface Choice {
  text: string;
  change(words: string): Omit<Proposal, "why">;
}

/** For a model that cannot drive tools: one failure, a short list of instructions, and one constrained reply. */
export async function proposeInOneReply(model: Model, brief: Brief, call: Call): Promise<Result<ImproverReply>> {
  const failures = chooseFew(groupByCause(brief.failures, brief.skill.name), brief.failures.length);
  const failure = failures[brief.rejected.length % failures.length];
  if (!failure) return ok({ giveUp: "No case fails." });
  const description = brief.neverLoaded || loadedWrongly(failure, brief.skill) ? descriptionOf(brief.skill) : null;
  // A wrong instruction can look like a mix-up, so rewriting gets its turn too.
  const rewrites = description || (!brief.repair && (brief.attempt ?? 1) % REWRITE_EVERY === 0);
  const answers = rewrites ? [] : mixUpsIn(brief);
  const rules = await proposeRules(model, brief, answers, call);
  if (!rules.ok) return rules;
  if (rules.value.length > 0) return ok({ proposals: rules.value });
  const choices = description ? [description] : shortlist(brief, failure);

  const text = { type: "string" };
  const schema = {
    type: "object",
    properties: {
      old_instruction: { ...text, enum: choices.map((choice) => choice.text) },
      new_instruction: text,
      reason: text,
    },
    required: Object.keys(Reply.shape),
    additionalProperties: false,
  };
  // A small model is apt to copy what it is shown, so it hears only of the changes that the owner turned down.
  const attempts = brief.rejected.filter(({ byOwner }) => byOwner || !model.small).slice(-MOST_ATTEMPTS);
  const prompt = promptFor(failure, choices, attempts, description !== null);
  const messages = [...WORKED_EXAMPLE, { role: "user" as const, text: prompt }];
  const result = await model.complete({ system: SYSTEM, messages, schema, maxTokens: model.small ? 400 : 4096 }, call);
  if (!result.ok) return result;
  if (result.value.stop === "cut-off") return ok(CUT_OFF);
  if (result.value.stop === "refusal") return ok({ unusable: "The model refused to answer." });
  return ok(replyOf(result.value.message.text, choices));
}

function promptFor(failure: Example, choices: Choice[], attempts: Attempt[], aboutLoading: boolean): string {
  const quote = (text: string) => oneLine(text, LONGEST_QUOTE);
  const task = aboutLoading
    ? `The instruction says when to use a skill. Rewrite it so that it ${failure.case.applies ? "covers" : "leaves out"} requests of this kind.`
    : taskFor(quote(failure.expected.join(" and ")));
  const lines = [
    "Instructions:",
    ...choices.map((choice) => `- ${choice.text}`),
    "",
    `Request: ${quote(failure.case.input)}`,
    `Wrong answer: ${quote(failure.transcript.output)}`,
    `Feedback: ${quote(failure.feedback.join(" "))}`,
    ...attempts.map(
      ({ proposal, patch, reason }) => `Turned down before: ${quote(proposal?.replace ?? patch)} Why: ${quote(reason)}`,
    ),
    "",
    `${task} ${FORMAT}`,
  ];
  return lines.join("\n");
}

function taskFor(expected: string): string {
  return `Find the instruction that led to the wrong answer, and rewrite it so that the answer ${expected}.`;
}

function replyOf(text: string, choices: Choice[]): ImproverReply {
  const reply = Reply.safeParse(jsonIn(text)).data;
  if (!reply) return { unusable: `The reply held no proposal: ${oneLine(text, 160)}` };
  const choice = choices.find((offered) => offered.text === reply.old_instruction);
  if (!choice) return { unusable: "The reply named an instruction that was not offered." };
  return replyWith([{ ...choice.change(reply.new_instruction), why: reply.reason.trim() }], "");
}

/** A small model chooses among instructions almost blindly, so the words that they share with the failure rank them. */
function shortlist({ skill, rejected }: Brief, failure: Example): Choice[] {
  const seen = stemsOf([failure.case.input, failure.transcript.output, ...failure.expected].join(" "));
  const ranked = choicesOf(skill)
    .map((choice) => ({ choice, score: [...stemsOf(choice.text)].filter((word) => seen.has(word)).length }))
    .sort((a, b) => b.score - a.score)
    .slice(0, MOST_CHOICES);
  const best = ranked[0]?.score ?? 0;
  const widen = best === 0 || rejected.length % WIDEN_EVERY === WIDEN_EVERY - 1;
  if (!widen) return ranked.filter(({ score }) => score > best / 2).map(({ choice }) => choice);
  const append: Choice = { text: MISSING, change: (replace) => ({ file: skill.entry, find: "", replace }) };
  return [...ranked.map(({ choice }) => choice), append];
}

/** Numbers, and the first five letters of each word of four or more: a rough stem that skips most filler. */
function stemsOf(text: string): Set<string> {
  return new Set((text.toLowerCase().match(/\p{N}+|\p{L}{4,}/gu) ?? []).map((word) => word.slice(0, 5)));
}

function choicesOf(skill: Skill): Choice[] {
  return Object.entries(skill.files)
    .filter(([file, { encoding }]) => /\.md$/i.test(file) && encoding === "utf8")
    .flatMap(([file, { content }]) =>
      instructionsOf(content)
        .filter(({ kind, text }) => kind !== "heading" && kind !== "code" && text.length <= LONGEST_CHOICE)
        // The list marker stays in the file.
        .map(({ kind, text }) => (kind === "item" ? text.replace(/^\S+\s+/, "") : text))
        .filter((find) => content.indexOf(find) === content.lastIndexOf(find))
        .map((find) => ({
          text: oneLine(find, LONGEST_CHOICE),
          change: (replace: string) => ({ file, find, replace }),
        })),
    );
}

function loadedWrongly({ case: { applies }, transcript: { chose, loaded } }: Example, skill: Skill): boolean {
  return chose && loaded !== null && loaded.includes(skill.name) !== applies;
}

/** The whole YAML entry is replaced, so that the new words can be quoted. */
function descriptionOf({ files, entry, description }: Skill): Choice | null {
  const content = files[entry]?.content ?? "";
  const find = /^description:.*(?:\s*\n[ \t]+\S.*)*/m.exec(content)?.[0];
  if (!find || !description.trim()) return null;
  return {
    text: oneLine(description, LONGEST_CHOICE),
    change: (words) => ({ file: entry, find, replace: `description: ${JSON.stringify(words)}` }),
  };
}
