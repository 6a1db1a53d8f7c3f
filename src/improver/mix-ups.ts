import { z } from "zod";
import { type Call, ok, type Result } from "../core/call.js";
import type { Message, Model } from "../core/model.js";
import {
  type Brief,
  type Edit,
  type Example,
  editsOf,
  MAX_EDITS,
  type Proposal,
  proposalOf,
} from "../core/proposal.js";
import { listed, oneLine } from "../util/text.js";
import { lineOf, wordsOf } from "../util/words.js";
import { copiesFrom, termsOf } from "./copying.js";
import { textsOf } from "./material.js";
import { jsonIn } from "./reply.js";
import { SHORT } from "./scope.js";

const MOST_REQUESTS = 6;
const LONGEST_REQUEST = 200;
const LONGEST_PHRASE = 40;
/** A rule with one phrase reads as the answer to one case. */
const PHRASES = { least: 2, most: 3 };

const SYSTEM = "You find what requests have in common.";
const WORKED_EXAMPLE: Message[] = [
  {
    role: "user",
    text: `Answer: urgent
Requests:
- Help, the whole site is down for everyone!
- Nobody can log in since noon, what is going on?
- Checkout keeps crashing and we are losing orders

Write three short phrases, of two to five words, that are typical of the requests with this answer.`,
  },
  { role: "assistant", text: '{"phrases": ["site is down", "nobody can log in", "keeps crashing"]}', toolRequests: [] },
];
const Reply = z.object({ phrases: z.array(z.string()) });
const SCHEMA = {
  type: "object",
  properties: { phrases: { type: "array", items: { type: "string" }, minItems: PHRASES.most, maxItems: PHRASES.most } },
  required: ["phrases"],
  additionalProperties: false,
};

/** One of several answers that the skill names, such as a label or a tool, and the cases that need it. */
export interface Answer {
  term: string;
  missed: Example[];
  given: Example[];
}

interface Rule {
  answer: Answer;
  phrases: string[];
}

/**
 * The answers that the agent missed although the skill names them, the most missed first. There the skill does not say
 * when each one applies. In a repair, the cases that broke count as missed, and come first.
 */
export function mixUpsIn({ skill, failures, passing, repair }: Brief): Answer[] {
  const text = Object.values(textsOf(skill.files)).join("\n");
  const broke = repair?.broke ?? [];
  const answers = new Map<string, Answer>();
  for (const example of [...broke, ...failures, ...passing]) {
    const required = example.case.checks.filter(({ negated }) => !negated).flatMap(termsOf);
    const term = example.case.applies && required.find((each) => text.includes(each));
    if (!term) continue;
    const answer = answers.get(term) ?? { term, missed: [], given: [] };
    answer[example.feedback.some((why) => why.includes(term)) ? "missed" : "given"].push(example);
    answers.set(term, answer);
  }
  // One case shows no rule, and one answer is no choice.
  const shared = [...answers.values()].filter(({ missed, given }) => missed.length + given.length > 1);
  const weight = ({ missed }: Answer) => missed.length + (broke.includes(missed[0] as Example) ? failures.length : 0);
  return shared.length > 1 ? shared.filter(weight).sort((a, b) => weight(b) - weight(a)) : [];
}

/**
 * Rules that say when each answer applies. A small model that is asked for a rule repeats the answer's name, but it can
 * pick out what several requests share. So it gives the phrases, with one call for each answer, and code words the rules.
 */
export async function proposeRules(
  model: Model,
  brief: Brief,
  answers: Answer[],
  call: Call,
): Promise<Result<Proposal[]>> {
  const rules: Rule[] = [];
  const fits = (some: Rule[]) => some.map(ruleText).join("\n").length + 2 <= brief.maxEditChars;
  const shortest = (rule: Rule): Rule => ({ ...rule, phrases: rule.phrases.slice(0, PHRASES.least) });
  for (const answer of answers.slice(0, MAX_EDITS * SHORT)) {
    const phrases = await phrasesFor(model, brief, answer, call);
    if (!phrases.ok) return phrases;
    if (phrases.value.length === 0) continue;
    const rule = { answer, phrases: phrases.value };
    if (!fits([...rules, rule].map(shortest))) break;
    rules.push(rule);
  }
  // A rule draws requests away from the answers that have none, so covering many comes before saying much of each.
  let broad = rules.map(shortest);
  for (const [index, rule] of rules.entries()) if (fits(broad.with(index, rule))) broad = broad.with(index, rule);
  const narrow = rules.length > 1 && !brief.repair ? rules.slice(0, 1) : [];
  return ok([broad, narrow].flatMap((some) => proposalWith(some, brief)));
}

async function phrasesFor(model: Model, brief: Brief, answer: Answer, call: Call): Promise<Result<string[]>> {
  const cases = [...answer.missed, ...answer.given].map((example) => example.case);
  const requests = [...new Set(cases.map(({ input }) => oneLine(input, LONGEST_REQUEST)))].slice(0, MOST_REQUESTS);
  // The same question would get the same reply, so after each miss it starts from another request.
  const tried = brief.rejected.filter(({ proposal }) => proposal && hasRuleFor(answer, proposal)).length;
  const first = brief.repair ? 0 : tried % requests.length;
  const lines = [...requests.slice(first), ...requests.slice(0, first)].map((request) => `- ${request}`);
  const text = `Answer: ${answer.term}\nRequests:\n${lines.join("\n")}`;
  const messages = [...WORKED_EXAMPLE, { role: "user" as const, text }];
  const maxTokens = model.small ? 80 : 4096;
  const result = await model.complete({ system: SYSTEM, messages, schema: SCHEMA, maxTokens }, call);
  if (!result.ok) return result;

  const phrases = Reply.safeParse(jsonIn(result.value.message.text)).data?.phrases ?? [];
  const known = lineOf(wordsOf(`${answer.term.replaceAll("_", " ")} ${brief.skill.body}`));
  const isNew = (phrase: string) => !known.includes(lineOf(wordsOf(phrase)));
  const visible = [...brief.failures, ...brief.passing].map((example) => example.case);
  const isCopy = (after: string) => copiesFrom(visible, { held: "", before: "", after }).length > 0;
  const tidied = phrases.map((phrase) => phrase.replace(/[\s"]+/g, " ").replace(/^ |[ .!?]+$/g, ""));
  return ok(
    [...new Set(tidied)].filter((each) => each && each.length <= LONGEST_PHRASE && isNew(each) && !isCopy(each)),
  );
}

/** The answer comes last: a small model that finds it at the start of a line repeats the whole line. */
function ruleText({ answer: { term, missed }, phrases }: Rule): string {
  const exact = missed[0]?.case.checks.some((check) => check.kind === "equals" && check.text === term);
  return `For ${phrases.map((phrase) => `"${phrase}"`).join(" or ")}, ${exact ? "reply only" : "use"}: ${term}`;
}

const hasRuleFor = ({ term }: Answer, proposal: Proposal): boolean =>
  editsOf(proposal).some(({ replace }) => `${replace}\n`.includes(`: ${term}\n`));

function proposalWith(rules: Rule[], { skill }: Brief): Proposal[] {
  const lines = rules.map(ruleText);
  const edits: Edit[] = [];
  while (lines.length > 0) edits.push({ file: skill.entry, find: "", replace: lines.splice(0, SHORT).join("\n") });
  const [first, ...rest] = edits;
  if (!first) return [];
  const terms = listed(rules.map(({ answer }) => answer.term));
  const why = `The agent missed ${terms}, which the skill names without saying when to use them.`;
  return [proposalOf([{ ...first, replace: `\n${first.replace}` }, ...rest], why)];
}
