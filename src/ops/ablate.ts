import { z } from "zod";
import { Candidate } from "../core/candidate.js";
import { Spent } from "../core/events.js";
import { Stop } from "../core/record.js";
import { AblationDetail } from "../core/studies.js";
import { forecastChange } from "../loop/forecast.js";
import { openProject } from "../project/project.js";
import { candidatesOf } from "../project/queue.js";
import { subjectOf } from "../project/subject.js";
import { estimate } from "../run/estimate.js";
import { withRun } from "../run/with-run.js";
import { ablateSkill, ablationCells } from "../studies/ablate.js";
import { RatchetError } from "../util/errors.js";
import { baselineOf } from "../verdict/baseline.js";
import { Instructions } from "../verdict/instructions.js";
import { runOptions, skillName, spendingFlags } from "./inputs.js";
import { type Context, defineOperation } from "./operation.js";

/** Rough trials for a case that needs no instruction, and for one whose instruction has to be located. */
const SEARCH = { least: 3, most: 45 };

const input = z.strictObject({ skill: skillName, ...spendingFlags });

async function prepare(asked: z.output<typeof input>, { directory }: Context) {
  const project = await openProject(directory, asked);
  const skill = project.skill(asked.skill);
  const baseline = baselineOf(project, await subjectOf(project, skill));
  const text = new Instructions(skill);
  if (text.all.length === 0) throw new RatchetError("input", "It has no instruction to remove.", { file: text.file });
  if (ablationCells(baseline).cells.length === 0) {
    throw new RatchetError("input", `${skill.name} has no regression case that can pass or fail.`, {
      fix: `Write some in suites/${skill.name}/. Ablation never runs held-out cases.`,
    });
  }
  return { project, baseline, text };
}

export const operation = defineOperation({
  input,
  positional: ["skill"],
  output: z.object({
    skill: z.string(),
    version: z.string(),
    ...AblationDetail.shape,
    candidates: z.array(Candidate),
    spent: Spent,
    stopped: Stop.nullable(),
  }),
  async run(asked, context) {
    const { project, baseline, text } = await prepare(asked, context);
    const { name, version } = text.skill;
    return withRun(
      project,
      runOptions("ablate", version, asked, context),
      async (run) => {
        const { detail, verdicts, gated } = await ablateSkill(run, baseline, text);
        const candidates = await candidatesOf(run.current(), verdicts);
        const complete = detail.complete && gated;
        return { skill: name, version, ...detail, complete, candidates, spent: run.spent(), stopped: run.stopped };
      },
      ({ complete }) => ({ complete }),
    );
  },
  async estimate(asked, context) {
    const { project, baseline } = await prepare(asked, context);
    const { cells } = ablationCells(baseline);
    const measuring = cells.length * project.config.repeats;
    return estimate(project, cells, {
      least: measuring + cells.length * SEARCH.least,
      most: cells.length * SEARCH.most + (await forecastChange(project, baseline)).trials.most,
    });
  },
  exitCode: ({ complete }) => (complete ? 0 : 3),
});
