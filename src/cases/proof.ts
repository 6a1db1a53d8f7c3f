import { z } from "zod";
import type { Skill } from "../core/skill.js";
import { RatchetError } from "../util/errors.js";
import { cutMiddle } from "../util/text.js";
import { buildChecks, type DraftCheck, outcomeFor } from "./checks.js";
import type { Drop } from "./drafter.js";

/** A check as a model writes it: flat, so that a small one can. */
export const ModelCheck = z.object({
  kind: z.enum(["contains", "not-contains", "regex", "not-regex", "max-words"]),
  value: z.preprocess((value) => (typeof value === "number" ? String(value) : value), z.string()),
});
export type ModelCheck = z.infer<typeof ModelCheck>;

export function aboutChecks(small: boolean): string {
  return small
    ? 'A check is {"kind": "contains", "value": one word or number that only the good answer has} or {"kind": "not-contains", "value": one word or number that only the bad answer has}.'
    : 'A check is {"kind", "value"}, and reads only the text of an answer, in any letter case. The kinds are contains, not-contains, regex, not-regex (JavaScript) and max-words. Every right answer must pass, however it is worded, so check a short term, number or format, never a whole sentence.';
}

export function tagged(tag: string, text: string, limit: number): string {
  return `<${tag}>\n${cutMiddle(text.trim(), limit)}\n</${tag}>`;
}

export function aboutSkill({ name, description, body }: Skill, small: boolean): string {
  return tagged("skill", `${name}: ${description}\n\n${body}`, small ? 2400 : 16_000);
}

/** The checks in their native spelling if the graders pass the good answer and fail the bad one, or else why not. */
export async function prove(
  given: ModelCheck[],
  answers: { good: string; bad: string; mustSaySomething?: boolean },
): Promise<DraftCheck[] | Drop> {
  const written = given.map(({ kind, value }): DraftCheck => {
    if (kind === "max-words") return { [kind]: /^\d+$/.test(value.trim()) ? Number(value) : value };
    return { [kind]: kind.endsWith("contains") ? { text: value, ignoreCase: true } : { pattern: value, flags: "i" } };
  });
  if (given.length === 0 || given.some(({ value }) => !value.trim() || value.includes("[redacted]")))
    return "bad-check";
  try {
    const checks = await buildChecks(written);
    const good = await outcomeFor(checks, answers.good);
    if (good !== "pass") return good === "fail" ? "good-fails" : "bad-check";
    const bad = await outcomeFor(checks, answers.bad);
    if (bad !== "fail") return bad === "pass" ? "bad-passes" : "bad-check";
    return answers.mustSaySomething && (await outcomeFor(checks, "Done.")) === "pass" ? "empty-passes" : written;
  } catch (error) {
    if (error instanceof RatchetError) return "bad-check";
    throw error;
  }
}
