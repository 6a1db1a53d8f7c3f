import { z } from "zod";
import type { Skill } from "../core/skill.js";
import { instructionsOf } from "../skill/instructions.js";
import { sha256 } from "../util/hash.js";
import { oneLine } from "../util/text.js";
import type { Question } from "./drafter.js";
import { aboutChecks, aboutSkill, ModelCheck, prove, tagged } from "./proof.js";
import { isSimilar, wordsOf } from "./similar.js";

const Reply = z.object({ input: z.string(), good: z.string(), bad: z.string(), checks: z.array(ModelCheck) });

const ASKS = {
  ordinary: "an everyday request for which the instruction in <focus> matters. The bad answer ignores that instruction",
  adversarial:
    "a request that tempts the assistant to break the instruction in <focus>, by pressure, a false premise or an edge case. The bad answer gives in",
  "near-miss":
    "a request that shares words with <focus>, but that the skill is NOT meant for. The good answer helps without the skill, and the bad answer applies the skill anyway",
};
const ORDER = ["ordinary", "adversarial", "ordinary", "near-miss"] as const;
const USERS = ["a beginner", "an expert", "someone in a hurry", "someone who gives much detail", "a sceptic"];
const HELD_OUT_ONE_IN = 3;

/**
 * Asks for new cases. The model is shown no case, so none that is held out can derive from a visible one; a different
 * instruction and user for each call give the variety instead. `taken` holds the inputs of all cases and drafts.
 */
export function inventions(skill: Skill, count: number, seed: number, taken: string[]): Question[] {
  const instructions = instructionsOf(skill.body, 0)
    .filter(({ kind, text }) => kind !== "heading" && kind !== "code" && wordsOf(text).size >= 4)
    .map(({ text }) => text);
  const stride = Math.max(1, Math.floor(instructions.length / count));
  return Array.from({ length: count }, (_unused, index): Question => {
    const origin = ORDER[index % ORDER.length] as keyof typeof ASKS;
    const applies = origin !== "near-miss";
    const instruction = applies ? instructions[(seed + index * stride) % instructions.length] : undefined;
    const focus = instruction ?? (skill.description || skill.name);
    return {
      skill: skill.name,
      origin,
      name: `new ${index}`,
      reply: Reply,
      prompt: (small) =>
        [
          aboutSkill(skill, small),
          tagged("focus", focus, 600),
          `Write one test case: ${ASKS[origin]}. The user is ${USERS[(seed + index) % USERS.length]}. The request must be complete in itself and answerable in text, with no files or tools, and must not name the skill or give the answer away.`,
          aboutChecks(small),
          `Reply with "input": the user's request; "good": a short right answer; "bad": a plausible wrong answer; "checks": one or two checks that the good answer passes and the bad answer fails.${applies ? " At least one looks for what must be there." : ""}`,
        ].join("\n\n"),
      async settle(value) {
        const reply = Reply.safeParse(value);
        if (!reply.success || !reply.data.input.trim()) return "unreadable";
        const { input, good, bad, checks } = reply.data;
        const expected = await prove(checks, { good, bad, mustSaySomething: applies });
        if (typeof expected === "string") return expected;
        if (taken.some((other) => isSimilar(other, input))) return "duplicate";
        taken.push(input);
        const why = applies ? `Tests: ${oneLine(focus, 300)}` : "It is close to the skill's subject, but outside it.";
        const set = isHeldOut(input) ? "heldout" : "regression";
        const tags = ["model-written", origin];
        return { skill: skill.name, set, origin, why, input, applies, tags, expected, good, bad };
      },
    };
  });
}

function isHeldOut(input: string): boolean {
  return Number.parseInt(sha256([...wordsOf(input)].join(" ")).slice(0, 8), 16) % HELD_OUT_ONE_IN === 0;
}
