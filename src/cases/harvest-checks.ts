import { z } from "zod";
import type { Skill } from "../core/skill.js";
import { MODEL_WRITTEN } from "../core/suite.js";
import type { Question } from "./drafter.js";
import { draftId, type NewDraft } from "./drafts.js";
import type { Found } from "./harvest.js";
import { aboutChecks, aboutSkill, ModelCheck, prove, tagged } from "./proof.js";
import { redactSecrets } from "./secrets.js";

const Reply = z.object({ good: z.string(), bad: z.string(), checks: z.array(ModelCheck) });

/** Asks for checks that would have caught the failure. Where they prove nothing, the draft keeps its prose. */
export function harvestQuestion({ skill, origin, sign, draft }: Found): Question {
  return {
    skill: skill.name,
    origin,
    name: `harvest ${draftId(draft)}`,
    reply: Reply,
    prompt: (small) => prompt(skill, draft, tagged(origin, sign, 1500), small),
    async settle(value) {
      const reply = Reply.safeParse(value);
      if (!reply.success) return draft;
      const good = redactSecrets(reply.data.good);
      const checks = reply.data.checks.map((check) => ({ ...check, value: redactSecrets(check.value) }));
      // The answer that the user really got is a better test of the checks than an invented one.
      const bad = draft.bad ?? redactSecrets(reply.data.bad);
      const expected = await prove(checks, { good, bad });
      if (typeof expected === "string") return draft;
      const note = `${origin === "correction" ? "A user corrected an earlier answer" : "In real use a tool failed"}: ${sign}`;
      return { ...draft, tags: [...draft.tags, MODEL_WRITTEN], expected, note, good, bad };
    },
  };
}

function prompt(skill: Skill, { input, bad }: NewDraft, failure: string, small: boolean): string {
  const room = small ? 1000 : 8000;
  return [
    redactSecrets(aboutSkill(skill, small)),
    tagged("request", input, room),
    ...(bad ? [tagged("wrong-answer", bad, room)] : []),
    failure,
    `An assistant with this skill got this request wrong. Write checks that would have caught the mistake, or none if the text of an answer cannot show it. ${aboutChecks(small)}`,
    `Reply with "good": a short right answer; "bad": ${bad ? "an empty string" : "an answer that makes the mistake"}; "checks": a list of checks that the good answer passes and the wrong one fails.`,
  ].join("\n\n");
}
