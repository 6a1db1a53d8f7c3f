import { z } from "zod";
import { Candidate, isQueued } from "../core/candidate.js";
import { CellName } from "../core/evidence.js";
import type { Suite } from "../core/suite.js";
import { operation as queueOperation } from "../ops/queue.js";
import { operation as showOperation } from "../ops/show.js";
import { suiteOrNull } from "../project/bindings.js";
import { openProject } from "../project/project.js";
import { activeSkill, findVerdict, historyOf } from "../project/queue.js";
import { withSafeErrors } from "./errors.js";
import { call, defineTool, type ToolContext } from "./tool.js";

const Listed = Candidate.pick({
  id: true,
  skill: true,
  parent: true,
  base: true,
  version: true,
  branch: true,
  state: true,
  at: true,
}).extend({
  verdict: Candidate.shape.verdict.nullable().describe("Null when the gate dropped it as regressed or no-gain"),
});

const Score = z.object({ passed: z.number(), failed: z.number(), errors: z.number() });

/** No output of a candidate's trials is here: its instructions could have made an unconfined agent read any file. */
export const Shown = Listed.extend({
  why: z.string().nullable().describe("Null, like the patch, where its author may have seen a case that is held out"),
  patch: z.string().nullable(),
  feedback: z.string().nullable().describe("Why the gate did not queue it"),
  cells: z.array(CellName.extend({ before: Score, after: Score })).describe("Regression cases only"),
});

function listed(candidate: Candidate): z.input<typeof Listed> {
  const { verdict } = candidate;
  // Beside the feedback, the difference between these two would tell whether a held-out case broke.
  return { ...candidate, verdict: verdict === "regressed" || verdict === "no-gain" ? null : verdict };
}

export async function shown(id: string, context: ToolContext): Promise<z.input<typeof Shown>> {
  const project = await openProject(context.project.root);
  const record = await withSafeErrors(() => findVerdict(historyOf(project), id));
  const candidate = await call(showOperation, { id: record.candidate }, context);
  const { author, why, patch, evidence } = candidate;
  const suiteOf = async (name: string): Promise<Suite | null> => {
    const skill = activeSkill(project, name);
    return skill ? suiteOrNull(project, skill) : null;
  };

  // A case may have been moved to the held-out set since, and any of the candidate's texts may speak of it.
  const then = evidence?.cells.filter(({ set }) => set === "regression") ?? [];
  const cells: typeof then = [];
  for (const cell of then) {
    const now = (await suiteOf(cell.skill))?.cases.find((each) => each.id === cell.case);
    if (now?.set === "regression") cells.push(cell);
  }
  const unmoved = evidence
    ? cells.length === then.length
    : (await suiteOf(record.skill))?.hash === record.bindings.suite;
  // A person may have written their change while looking at held-out cases.
  const isOpen = unmoved && author !== "owner";
  const feedback = isQueued(record.verdict) ? null : record.feedback;
  const texts = isOpen ? { why, patch, feedback } : { why: null, patch: null, feedback: null };
  return { ...listed(candidate), ...texts, cells };
}

export const queue = defineTool({
  description: "List the candidates that wait for the owner's decision.",
  spends: false,
  input: queueOperation.input.pick({ all: true, skill: true }),
  output: z.object({ candidates: z.array(Listed) }),
  async run(asked, context) {
    const { skill } = asked;
    if (skill) await withSafeErrors(() => context.project.skill(skill));
    return { candidates: (await call(queueOperation, asked, context)).candidates.map(listed) };
  },
});

export const show = defineTool({
  description: "Show one candidate: its change, its state and its scores on regression cases.",
  spends: false,
  input: showOperation.input.pick({ id: true }),
  output: Shown,
  run: ({ id }, context) => shown(id, context),
});
