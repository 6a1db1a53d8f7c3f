import { z } from "zod";
import { criteriaOf } from "../core/grade.js";
import type { Skill } from "../core/skill.js";
import type { Case } from "../core/suite.js";
import { textOf } from "../parse/decode.js";
import { plural } from "../util/text.js";
import { buildChecks, type DraftCheck, outcomeFor } from "./checks.js";
import type { Question } from "./drafter.js";
import { draftId } from "./drafts.js";
import { aboutChecks, aboutSkill, answersIn, ModelAnswers, ModelCheck, prove, tagged } from "./proof.js";

const Reply = ModelAnswers.extend({ checks: z.array(z.object({ criterion: z.number(), ...ModelCheck.shape })) });

export function convertible(item: Case): string[] {
  return criteriaOf(item).flatMap(({ criterion, negated }) => (negated ? [] : criterion));
}

export function conversionId(skill: Skill, item: Case): string {
  return draftId({ skill: skill.name, input: item.input, replaces: { ...item, criteria: [] } });
}

/** Asks for scripted checks in place of a visible case's prose. Each criterion must be proved by its own checks. */
export function conversion(skill: Skill, item: Case): Question {
  const criteria = convertible(item);
  return {
    skill: skill.name,
    origin: "converted",
    name: `convert ${item.id} ${item.hash}`,
    reply: Reply,
    closes: conversionId(skill, item),
    prompt: (small) => prompt(skill, item, small),
    async settle(value) {
      const reply = Reply.safeParse(value);
      if (!reply.success) return "unreadable";
      const { good, bad, checks } = reply.data;
      const asked = [item.input, ...(item.followUps ?? [])].join("\n");
      const answers = { ...answersIn(reply.data), files: item.files, asked };
      const present = [...item.checks];
      const proofs = [];
      for (const [index, criterion] of criteria.entries()) {
        const own = checks.filter((check) => check.criterion === index + 1);
        if (own.length === 0) continue;
        let proof = await prove(own, answers, present);
        const built = typeof proof === "string" ? [] : await buildChecks(proof);
        // The author's own right answer outranks the model's.
        const onReply = built.filter(({ kind }) => !kind.startsWith("file-"));
        if (item.reference && (await outcomeFor(onReply, item.reference)) === "fail") proof = "good-fails";
        else present.push(...built);
        proofs.push({ criterion, proof });
      }
      const proved = proofs.filter(({ proof }) => typeof proof !== "string");
      const [first] = proofs;
      if (proved.length === 0) return typeof first?.proof === "string" ? first.proof : "stays-prose";
      const replaced = proved.map(({ criterion }) => criterion);
      const heading = `Replaces ${replaced.length} of ${plural(criteria.length, "prose check")} of the case "${item.id}":`;
      return {
        skill: skill.name,
        set: "regression",
        origin: "converted",
        why: [heading, ...replaced.map((criterion) => `- ${criterion}`)].join("\n"),
        input: item.input,
        applies: item.applies,
        tags: [],
        expected: proved.flatMap(({ proof }) => proof as DraftCheck[]),
        good,
        bad,
        replaces: { id: item.id, hash: item.hash, criteria: replaced },
      };
    },
  };
}

function prompt(skill: Skill, item: Case, small: boolean): string {
  const room = small ? 1000 : 8000;
  const files = Object.entries(item.files).map(
    ([path, file]) => `${path}:\n${file.encoding === "utf8" ? textOf(file) : "(not text)"}`,
  );
  const criteria = convertible(item).map((criterion, index) => `${index + 1}. ${criterion}`);
  return [
    aboutSkill(skill, small),
    tagged("request", item.input, room),
    files.length > 0 && tagged("files", files.join("\n\n"), room),
    item.note && tagged("right-answer", item.note, room / 2),
    tagged("criteria", criteria.join("\n"), room * 2),
    `Turn criteria into checks, but only where matching text settles the criterion. Leave out any that needs judgment, or is about ${small ? "files, " : ""}tools or actions. ${aboutChecks(small, true)}`,
    !small && 'Where the request asks for work on files, "goodFiles" and "badFiles" hold what each answer writes.',
    'Reply with "good": a short answer to the request that meets every criterion; "bad": a plausible answer that breaks each criterion that you check; "checks": a list, in which each check also has "criterion", the number that it stands for. The list may be empty.',
  ]
    .filter(Boolean)
    .join("\n\n");
}
