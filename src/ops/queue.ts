import { z } from "zod";
import { summaryOf } from "../candidate/account/outcome.js";
import { Candidate, waits } from "../core/candidate.js";
import { openProject } from "../project/project.js";
import { candidatesOf, findVerdict, historyOf } from "../project/queue.js";
import { agentFlags } from "./inputs.js";
import { defineOperation } from "./operation.js";

/** `summary`: what got better, what got worse and what it costs, for one that waits. */
const Listed = Candidate.extend({ summary: z.string().optional(), inConflict: z.boolean().optional() });

export const operation = defineOperation({
  input: z.strictObject({
    all: z.boolean().optional().describe("Dropped and decided candidates too"),
    skill: z.string().optional().describe("Only this skill's"),
    owner: z.string().optional().describe("Only this owner's"),
    ...agentFlags,
  }),
  output: z.object({
    candidates: z.array(Listed),
    /** The trades that wait. They are apart, so that a program which adopts the queue never takes a loss. */
    offered: z.array(Listed),
  }),
  async run(asked, context) {
    const project = await openProject(context.directory, asked);
    const history = historyOf(project);
    const skill = asked.skill && project.skill(asked.skill).name;
    const verdicts = [...history.verdicts.values()].filter(
      (verdict) => (asked.all || history.isWaiting(verdict)) && (!skill || verdict.skill === skill),
    );
    const candidates = await candidatesOf(project, verdicts, history);
    const plain = (owner: string): string => owner.replace(/^@/, "").toLowerCase();
    const wanted = asked.owner && plain(asked.owner);
    const lists: Record<"candidates" | "offered", z.infer<typeof Listed>[]> = { candidates: [], offered: [] };
    for (const candidate of candidates.filter(({ owners }) => !wanted || owners.map(plain).includes(wanted))) {
      const verdict = findVerdict(history, candidate.id);
      if (!waits(candidate)) lists.candidates.push(candidate);
      else {
        const inConflict = history.conflictsOf(verdict).length > 0;
        const summary = summaryOf(project.ledger.open(verdict), inConflict);
        lists[candidate.trade ? "offered" : "candidates"].push({ ...candidate, summary, inConflict });
      }
    }
    return lists;
  },
});
