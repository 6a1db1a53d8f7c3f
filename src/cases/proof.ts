import { z } from "zod";
import type { Skill } from "../core/skill.js";
import type { Check } from "../core/suite.js";
import { describeCheck } from "../grade/describe.js";
import { fitted } from "../grade/work.js";
import { escapeRegex } from "../suite/regex.js";
import { RatchetError } from "../util/errors.js";
import type { Files } from "../util/files.js";
import { cutMiddle } from "../util/text.js";
import { buildChecks, buildFiles, type DraftCheck, outcomeFor } from "./checks.js";
import type { Drop } from "./drafter.js";

/** A check as a model writes it: flat, so that a small one can. With a `file`, it reads that file and not the answer. */
export const ModelCheck = z.object({
  kind: z.enum(["contains", "not-contains", "regex", "not-regex", "max-words", "exists"]),
  value: z.preprocess((value) => (typeof value === "number" ? String(value) : value), z.string()),
  file: z.string().default(""),
});
export type ModelCheck = z.infer<typeof ModelCheck>;

export const ModelFiles = z.array(z.object({ path: z.string(), content: z.string() })).default([]);

/** A right answer and a wrong one, each with the files that it writes. */
export const ModelAnswers = z.object({
  good: z.string(),
  goodFiles: ModelFiles,
  bad: z.string(),
  badFiles: ModelFiles,
});

export function answersIn({ good, goodFiles, bad, badFiles }: z.infer<typeof ModelAnswers>): Answers {
  return { good, bad, goodFiles: buildFiles(goodFiles), badFiles: buildFiles(badFiles) };
}

export function aboutChecks(small: boolean, files = false): string {
  if (small)
    return 'A check is {"kind": "contains", "value": one word or number that only the good answer has} or {"kind": "not-contains", "value": one word or number that only the bad answer has}.';
  const onFiles = files
    ? 'With a path as "file" it reads that file as the assistant left it, and the kind may also be exists. What belongs in a file is checked there, never in the answer. Check only a file that the request names or supplies.'
    : 'Leave "file" empty.';
  return `A check is {"kind", "value", "file"}, and reads the text of the answer, in any letter case. The kinds are contains, not-contains, regex, not-regex (JavaScript) and max-words. ${onFiles} Every right answer must pass, however it is worded, so check a short term, number or format, never a whole sentence.`;
}

export function tagged(tag: string, text: string, limit: number): string {
  return `<${tag}>\n${cutMiddle(text.trim(), limit)}\n</${tag}>`;
}

/** The skill's references and scripts, as text. */
export function resourcesOf({ files, entry }: Skill): [path: string, text: string][] {
  return Object.entries(files).flatMap(([path, { encoding, content }]) =>
    path !== entry && encoding === "utf8" && !/^(licen[cs]e|changelog)/i.test(path) ? [[path, content]] : [],
  );
}

export function aboutSkill(skill: Skill, small: boolean): string {
  const room = small ? { body: 2400, resources: 800 } : { body: 16_000, resources: 24_000 };
  const resources = resourcesOf(skill).map(([path, text]) => `--- ${path}\n${text}`);
  return [
    tagged("skill", `${skill.name}: ${skill.description}\n\n${skill.body}`, room.body),
    ...(resources.length > 0
      ? [tagged("skill-files", fitted(resources, room.resources).join("\n"), room.resources)]
      : []),
  ].join("\n\n");
}

interface Answers {
  good: string;
  bad: string;
  /** What each answer wrote, over the `files` that it was given. */
  goodFiles?: Files;
  badFiles?: Files;
  files?: Files;
  /** The text that tells the agent where to write. */
  asked?: string;
  mustSaySomething?: boolean;
}

/**
 * The checks in their native spelling if the graders pass the good answer and fail the bad one, or else why not.
 * One that is given twice, or is among those `present`, is left out.
 */
export async function prove(
  given: ModelCheck[],
  answers: Answers,
  present: Check[] = [],
): Promise<DraftCheck[] | Drop> {
  const { good, bad, goodFiles = {}, badFiles, files = {}, asked = "" } = answers;
  const isUnusable = ({ kind, value, file }: ModelCheck): boolean =>
    (kind === "exists" ? !file : !value.trim() || value.includes("[redacted]")) ||
    // An agent cannot be failed for choosing another name than the one that the drafter had in mind.
    (file !== "" && (kind === "max-words" || !(Object.hasOwn(files, file) || asked.includes(file))));
  if (given.length === 0 || given.some(isUnusable)) return "bad-check";
  try {
    const built = await buildChecks(given.map(nativeOf));
    const nameOf = (check: Check): string => describeCheck(check).toLowerCase().replace(" in any letter case", "");
    const names = [...present, ...built].map(nameOf);
    const isFirst = (_each: unknown, index: number): boolean =>
      names.indexOf(names[present.length + index] as string) === present.length + index;
    const checks = built.filter(isFirst);
    if (checks.length === 0) return "duplicate";

    const outcome = (output: string, written?: Files, some = checks) =>
      outcomeFor(some, output, { ...files, ...written });
    const [right, wrong] = [await outcome(good, goodFiles), await outcome(bad, badFiles)];
    if (right !== "pass") return right === "fail" ? "good-fails" : "bad-check";
    if (wrong !== "fail") return wrong === "pass" ? "bad-passes" : "bad-check";
    if (answers.mustSaySomething && (await outcome("Done.")) === "pass") return "empty-passes";
    // Such checks would reward an agent that pastes the file into its reply, and writes nothing.
    const pasted = Object.values(goodFiles).map(({ content }) => content);
    const demands = checks.filter(({ kind, negated }) => !negated && kind !== "max-words");
    if (pasted.length > 0 && (await outcome(pasted.join("\n"), {}, demands)) === "pass") return "paste-passes";
    return given.filter(isFirst).map(nativeOf);
  } catch (error) {
    if (error instanceof RatchetError) return "bad-check";
    throw error;
  }
}

function nativeOf({ kind, value, file: path }: ModelCheck): DraftCheck {
  const by = "model";
  if (kind === "exists") return { "file-exists": path, by };
  if (kind === "max-words") return { [kind]: /^\d+$/.test(value.trim()) ? Number(value) : value, by };
  const isText = kind.endsWith("contains");
  if (!path) return { [kind]: isText ? { text: value, ignoreCase: true } : { pattern: value, flags: "i" }, by };
  const pattern = isText ? escapeRegex(value) : value;
  return { [`${kind.startsWith("not-") ? "not-" : ""}file-contains`]: { path, regex: { pattern, flags: "im" } }, by };
}
