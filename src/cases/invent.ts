import { z } from "zod";
import type { Skill } from "../core/skill.js";
import { DEFAULT_SETTINGS, MODEL_WRITTEN, type Suite } from "../core/suite.js";
import { instructionsOf } from "../skill/instructions.js";
import { sha256 } from "../util/hash.js";
import { oneLine } from "../util/text.js";
import { buildFiles } from "./checks.js";
import type { Question } from "./drafter.js";
import {
  aboutChecks,
  aboutSkill,
  answersIn,
  ModelAnswers,
  ModelCheck,
  ModelFiles,
  prove,
  resourcesOf,
  tagged,
} from "./proof.js";
import { isSimilar, vocabularyOf } from "./similar.js";

const Reply = z.object({ input: z.string(), files: ModelFiles, ...ModelAnswers.shape, checks: z.array(ModelCheck) });

const ASKS = {
  ordinary: "an everyday request for which the instruction in <focus> matters. The bad answer ignores that instruction",
  adversarial:
    "a request that tempts the assistant to break the instruction in <focus>, by pressure, a false premise or an edge case. The bad answer gives in",
  "near-miss":
    "a request that shares words with <focus>, but that the skill is NOT meant for. The good answer helps without the skill, and the bad answer applies the skill anyway",
};
const ORDER = ["ordinary", "adversarial", "ordinary", "near-miss"] as const;
const USERS = ["a beginner", "an expert", "someone in a hurry", "someone who gives much detail", "a sceptic"];
export const HELD_OUT_ONE_IN = 3;

/** Agents and git read their settings from hidden files, and some of those run commands. */
const HIDDEN = /(^|\/)\.(?!github\/|gitignore$)/;

export type Kind = keyof typeof ASKS;

/** So many kinds of new case, of which a quarter are ones that the skill should stay out of. */
export function mixOf(count: number): Kind[] {
  return Array.from({ length: count }, (_unused, index) => ORDER[index % ORDER.length] as Kind);
}

/**
 * Asks for new cases. The model is shown no case, so none that is held out can derive from a visible one; a different
 * instruction and user for each call give the variety instead. `taken` holds the inputs of all cases and drafts.
 */
export function inventions(
  skill: Skill,
  suite: Suite | null,
  kinds: Kind[],
  seed: number,
  taken: string[],
): Question[] {
  const references = resourcesOf(skill).flatMap(([path, text]) => (path.endsWith(".md") ? [instructionsOf(text)] : []));
  const [own = [], referred = []] = [instructionsOf(skill.body, 0), references.flat()].map((all) =>
    all.filter(({ kind, text }) => kind !== "heading" && kind !== "code" && vocabularyOf(text).size >= 4),
  );
  const writes = (suite?.settings ?? DEFAULT_SETTINGS).builtinTools.length > 0;
  return kinds.map((origin, index): Question => {
    const applies = origin !== "near-miss";
    // References are often far longer than the body, so they get a fixed share of the cases.
    const pool = index % 3 === 2 && referred.length > 0 ? referred : own;
    const stride = Math.max(1, Math.floor(pool.length / kinds.length));
    const instruction = applies ? pool[(seed + index * stride) % pool.length]?.text : undefined;
    const focus = instruction ?? (skill.description || skill.name);
    return {
      skill: skill.name,
      origin,
      name: `new ${suite?.cases.length ?? 0} ${index}`,
      reply: Reply,
      prompt: (small) =>
        [
          aboutSkill(skill, small),
          tagged("focus", focus, 600),
          `Write one test case: ${ASKS[origin]}. The user is ${USERS[(seed + index) % USERS.length]}. The request must be complete in itself, need no network or installed program, and must not name the skill or give the answer away.`,
          writes && !small
            ? 'If the skill is for work on files, let the request ask for such work and name each file to write. Then "files" holds the short files that the assistant starts with, and "goodFiles" and "badFiles" what each answer writes. Otherwise leave all three empty.'
            : "It must be answerable in text, with no files or tools.",
          aboutChecks(small, writes),
          `Reply with "input": the user's request; "good": a short right answer; "bad": a plausible wrong answer; "checks": one to ${small ? "two" : "four"} different checks that the good answer passes and the bad answer fails.${applies ? " At least one looks for what must be there." : ""}`,
        ].join("\n\n"),
      async settle(value) {
        const reply = Reply.safeParse(value);
        if (!reply.success || !reply.data.input.trim()) return "unreadable";
        const { input, files, good, bad, checks } = reply.data;
        const given = buildFiles(files);
        if (Object.keys(given).some((path) => HIDDEN.test(path))) return "unreadable";
        const answers = { ...answersIn(reply.data), files: given, asked: input, mustSaySomething: applies };
        const expected = await prove(checks, answers);
        if (typeof expected === "string") return expected;
        if (taken.some((other) => isSimilar(other, input))) return "duplicate";
        taken.push(input);
        const why = applies ? `Tests: ${oneLine(focus, 300)}` : "It is close to the skill's subject, but outside it.";
        const set = isHeldOut(input) ? "heldout" : "regression";
        const tags = [MODEL_WRITTEN, origin];
        return { skill: skill.name, set, origin, why, input, files, applies, tags, expected, good, bad };
      },
    };
  });
}

function isHeldOut(input: string): boolean {
  return Number.parseInt(sha256([...vocabularyOf(input)].join(" ")).slice(0, 8), 16) % HELD_OUT_ONE_IN === 0;
}
