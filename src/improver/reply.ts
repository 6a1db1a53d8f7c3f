import { z } from "zod";
import { Edit, type ImproverReply, MAX_PROPOSALS, type Proposal, proposalOf } from "../core/proposal.js";
import { oneLine } from "../util/text.js";

const GiveUp = z.object({ giveUp: z.string().trim().min(1) });
const Edits = z.object({ edits: z.tuple([Edit], Edit), why: z.string() });
const OneEdit = Edit.extend({ why: z.string() });
const Several = z.object({ proposals: z.array(z.unknown()).min(1) });
const ANSWER_KEYS = ["giveUp", "find", "replace", "edits", "proposals"];

/** Each unclosed object costs a pass over the text. */
const MAX_UNCLOSED = 20;

export const CUT_OFF = { unusable: "The reply was cut off before its end." };

/** Reads a proposal or `{giveUp}` from text: bare, fenced or among prose. Of several, the last one counts. */
export function replyInText(text: string): ImproverReply {
  // A draft inside a model's reasoning is not its answer.
  const answer = text.replace(/^\s*<(think|thinking)>[\s\S]*?<\/\1>/, "");
  if (/^\s*<think(?:ing)?>/.test(answer)) return CUT_OFF;
  if (!answer.trim()) return { unusable: "The reply was empty." };

  let reply: ImproverReply = { unusable: `The reply held no proposal as JSON: ${oneLine(answer, 160)}` };
  let unclosed = 0;
  const opening = /\{\s*"/g;
  for (let match = opening.exec(answer); match; match = opening.exec(answer)) {
    const end = objectEnd(answer, match.index);
    if (end === null) {
      // Prose may quote the start of some JSON, so a whole proposal after this still counts.
      reply = CUT_OFF;
      if (++unclosed > MAX_UNCLOSED) break;
      continue;
    }
    opening.lastIndex = end;
    const value = parsed(answer.slice(match.index, end));
    const found = value && unwrapped(value);
    if (found && ANSWER_KEYS.some((key) => key in found)) reply = replyInValue(found);
  }
  return reply;
}

export function replyInValue(value: unknown): ImproverReply {
  const giveUp = GiveUp.safeParse(value);
  if (giveUp.success) return giveUp.data;
  const read = (Several.safeParse(value).data?.proposals ?? [value]).map(proposalIn);
  // One that is malformed does not cost the others their turn.
  return replyWith(
    read.filter((each) => typeof each !== "string"),
    `A proposal needs file, find, replace and why, each as text. Missing: ${read[0]}.`,
  );
}

export function replyWith(proposals: Proposal[], unusable: string): ImproverReply {
  return proposals.length > 0 ? { proposals: proposals.slice(0, MAX_PROPOSALS) } : { unusable };
}

/** A reply that was asked for by schema. A server that ignores the schema may put reasoning or a fence around it. */
export function jsonIn(text: string): unknown {
  const answer = text.replace(/^[\s\S]*<\/think(?:ing)?>/, "");
  return parsed(answer.slice(answer.indexOf("{"), answer.lastIndexOf("}") + 1));
}

/** The proposal, or the names of the fields that it lacks. */
function proposalIn(value: unknown): Proposal | string {
  const { data, error } = (Array.isArray(Object(value).edits) ? Edits : OneEdit).safeParse(value);
  if (!data) return error.issues.map(({ path }) => path.join(".")).join(", ") || "all";
  return "edits" in data ? proposalOf(data.edits, data.why) : data;
}

/** Servers that do not parse tool calls pass them on as text, in the form `{name, arguments}`. */
function unwrapped(value: Record<string, unknown>): object {
  const inner = value.proposal ?? value.arguments;
  return inner && typeof inner === "object" ? inner : value;
}

function parsed(json: string): Record<string, unknown> | null {
  try {
    // Models often leave a real line break inside a string.
    return JSON.parse(json.replace(/"(?:[^"\\]|\\.)*"/g, (text) => text.replace(/\r?\n/g, "\\n")));
  } catch {
    return null;
  }
}

/** The place after the brace that closes the one at `start`. */
function objectEnd(text: string, start: number): number | null {
  let depth = 0;
  let quoted = false;
  for (let at = start; at < text.length; at++) {
    const character = text[at];
    if (character === '"') quoted = !quoted;
    else if (quoted) at += character === "\\" ? 1 : 0;
    else if (character === "{") depth++;
    else if (character === "}" && --depth === 0) return at + 1;
  }
  return null;
}
