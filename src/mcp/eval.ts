import { z } from "zod";
import type { Stop } from "../core/record.js";
import type { Skill } from "../core/skill.js";
import { GradedTranscript, loadTranscript } from "../ledger/transcripts.js";
import { caseFilter } from "../loop/evaluate.js";
import { operation } from "../ops/eval.js";
import type { Project } from "../project/project.js";
import { addSpent, NOTHING_SPENT } from "../trial/journal.js";
import { AgentSafeError, withSafeErrors } from "./errors.js";
import { regressionCases } from "./skills.js";
import { call, defineTool } from "./tool.js";

const input = operation.input
  .pick({
    skills: true,
    arms: true,
    cases: true,
    tags: true,
    repeats: true,
    maxCalls: true,
    maxUsd: true,
    maxMinutes: true,
  })
  .extend({ transcripts: z.boolean().optional().describe("Add a transcript of each case that fails with the skill") });
type Asked = z.output<typeof input>;

const Measured = operation.output.shape.skills.element.pick({
  name: true,
  version: true,
  arms: true,
  lift: true,
  failing: true,
  complete: true,
  triggers: true,
  cells: true,
});

export const evaluate = defineTool({
  description: "Measure active skills on fresh trials of their regression cases. This calls a model, and costs money.",
  spends: true,
  input,
  output: operation.output
    .pick({ spent: true, stopped: true })
    .extend({ skills: z.array(Measured), transcripts: z.record(z.string(), GradedTranscript) }),
  async run(asked, context) {
    const { project } = context;
    const budget = budgetOf(project, asked);
    const deadline = Date.now() + budget.minutes * 60_000;
    const skills: z.output<typeof Measured>[] = [];
    let spent = NOTHING_SPENT;
    let stopped: Stop | null = null;
    // One skill at a time: `cases` holds for every skill, and one's regression id may be another's held-out id.
    for (const { skill, cases } of await choose(project, asked)) {
      const maxCalls = budget.calls - spent.calls;
      const maxUsd = budget.usd - (spent.usd ?? 0);
      const maxMinutes = (deadline - Date.now()) / 60_000;
      stopped ??= maxCalls <= 0 ? "calls" : maxUsd <= 0 ? "usd" : maxMinutes <= 0 ? "minutes" : null;
      if (stopped) break;
      const { arms, repeats } = asked;
      const bounded = { skills: [skill.path], cases, arms, repeats, maxCalls, maxUsd, maxMinutes };
      const part = await call(operation, bounded, context);
      skills.push(...part.skills);
      spent = addSpent(spent, part.spent);
      stopped = part.stopped;
    }
    const failed = skills.flatMap(({ cells }) => cells).filter((cell) => cell.arm !== "without" && cell.failed > 0);
    const transcripts = (asked.transcripts ? failed : []).flatMap(({ transcript: hash }) => {
      const graded = hash && loadTranscript(project.root, hash);
      return graded ? [[hash, graded]] : [];
    });
    return { skills, spent, stopped, transcripts: Object.fromEntries(transcripts) };
  },
});

function budgetOf({ config }: Project, asked: Asked): { calls: number; usd: number; minutes: number } {
  const lowered = (key: "maxCalls" | "maxUsd" | "maxMinutes", most: number): number => {
    const bound = asked[key] ?? most;
    if (bound <= most) return bound;
    throw new AgentSafeError("refused", `${key}: The owner's budget is ${most}. You may lower it, but not raise it.`);
  };
  const { calls, usd, minutes } = config.budget;
  return { calls: lowered("maxCalls", calls), usd: lowered("maxUsd", usd), minutes: lowered("maxMinutes", minutes) };
}

/** Each skill with the ids to run. A held-out id or tag is answered exactly as one that does not exist. */
async function choose(project: Project, asked: Asked): Promise<{ skill: Skill; cases: string[] }[]> {
  const named = await withSafeErrors(() => asked.skills.map((name) => project.skill(name)));
  const skills = new Set(named.length > 0 ? named : project.skills.filter(({ valid }) => valid));
  const suites = await Promise.all(
    [...skills].map(async (skill) => ({ skill, visible: await regressionCases(project, skill) })),
  );
  const bare = suites.find(({ skill, visible }) => named.includes(skill) && visible.length === 0);
  if (bare) throw new AgentSafeError("input", `${bare.skill.name} has no regression cases.`);
  const all = suites.flatMap(({ visible }) => visible);
  if (all.length === 0) throw new AgentSafeError("input", "No skill has regression cases.");

  const isChosen = await withSafeErrors(() => caseFilter(all, asked));
  return suites
    .map(({ skill, visible }) => ({ skill, cases: visible.filter(isChosen).map(({ id }) => id) }))
    .filter((each) => each.cases.length > 0);
}
