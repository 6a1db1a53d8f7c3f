import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { Emit } from "../core/events.js";
import { readText } from "../parse/document.js";
import { parseJson } from "../parse/parse-json.js";
import { validate } from "../parse/validate.js";
import { RatchetError } from "../util/errors.js";
import { writeAtomic } from "../util/files.js";
import { byCodeUnit, hashOf, short } from "../util/hash.js";
import { DraftCheck } from "./checks.js";

/** Not in .ratchet/, which may be deleted at any time. Under heldout/, no skill, improver or visible case can reach it. */
const DRAFTS = "heldout/.drafts";
const WAITING = `${DRAFTS}/waiting`;
const CLOSED = `${DRAFTS}/closed`;

export const Origin = z.enum([
  "converted",
  "ordinary",
  "adversarial",
  "near-miss",
  "correction",
  "tool-failure",
  "not-loaded",
]);
export type Origin = z.infer<typeof Origin>;

export const DraftSet = z.enum(["regression", "heldout"]);

const Stored = z.object({
  format: z.literal(1),
  skill: z.string().min(1),
  set: DraftSet,
  origin: Origin,
  why: z.string(),
  input: z.string().min(1),
  files: z.array(z.object({ path: z.string(), content: z.string() })).optional(),
  applies: z.boolean(),
  tags: z.array(z.string().min(1)),
  expected: z.array(DraftCheck),
  note: z.string().optional(),
  /** Answers that the checks pass and fail. Null where there is none. */
  good: z.string().nullable(),
  bad: z.string().nullable(),
  /** For a conversion: the case as it was, and the criteria that `expected` stands for. */
  replaces: z.object({ id: z.string(), hash: z.string(), criteria: z.array(z.string()) }).optional(),
});
export type NewDraft = Omit<z.infer<typeof Stored>, "format">;
export type Draft = NewDraft & { id: string };

export const draftFile = (id: string): string => `${WAITING}/${id}.json`;

export function draftId({ skill, input, replaces }: Pick<NewDraft, "skill" | "input" | "replaces">): string {
  return short(hashOf([skill, input, replaces?.id, replaces?.hash]));
}

export function saveDraft(root: string, draft: NewDraft): Draft {
  writeAtomic(join(root, DRAFTS, ".gitignore"), "*\n");
  const id = draftId(draft);
  writeAtomic(join(root, draftFile(id)), `${JSON.stringify({ format: 1, ...draft }, null, 2)}\n`, 0o600);
  return { ...draft, id };
}

/** By skill, then by origin. A file that cannot be read is reported, and hides no other. */
export function readDrafts(root: string, emit: Emit): Draft[] {
  const names = existsSync(join(root, WAITING)) ? readdirSync(join(root, WAITING)).sort() : [];
  const drafts = names.flatMap((name) => {
    const id = /^([0-9a-f]{8})\.json$/.exec(name)?.[1];
    if (!id) return [];
    try {
      return { ...validate(Stored, parseJson(readText(root, draftFile(id)), draftFile(id))), id };
    } catch (error) {
      if (!(error instanceof RatchetError)) throw error;
      emit({ type: "note", level: "warning", message: `This draft is left out. ${error.message}` });
      return [];
    }
  });
  const rank = (draft: Draft): number => Origin.options.indexOf(draft.origin);
  return drafts.sort((a, b) => byCodeUnit(a.skill, b.skill) || rank(a) - rank(b));
}

/** The text goes. An empty file stays, so that the next harvest does not bring the draft back. */
export function closeDraft(root: string, id: string): void {
  writeAtomic(join(root, CLOSED, id), "");
  rmSync(join(root, draftFile(id)), { force: true });
}

export function wasClosed(root: string, id: string): boolean {
  return existsSync(join(root, CLOSED, id));
}
