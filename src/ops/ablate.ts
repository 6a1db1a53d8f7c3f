import { z } from "zod";
import { Candidate } from "../core/candidate.js";
import { AblationDetail } from "../core/studies.js";
import { forecastChange } from "../loop/forecast.js";
import { candidatesOf } from "../project/queue.js";
import { estimate } from "../run/estimate.js";
import { ablateSkill, ablationCells } from "../studies/ablate.js";
import { RatchetError } from "../util/errors.js";
import { baselineOf } from "../verdict/baseline.js";
import { Instructions } from "../verdict/instructions.js";
import { skillName, spendingFlags } from "./inputs.js";
import { defineSpending } from "./spending.js";

/** Rough trials for a case that needs no instruction, and for one whose instruction has to be located. */
const SEARCH = { least: 3, most: 45 };

export const operation = defineSpending("ablate", {
  input: z.strictObject({ skill: skillName, ...spendingFlags }),
  positional: ["skill"],
  output: z.object({ skill: z.string(), version: z.string(), ...AblationDetail.shape, candidates: z.array(Candidate) }),
  async plan(project, asked) {
    const skill = project.skill(asked.skill);
    const { name, version } = skill;
    const baseline = await baselineOf(project, skill);
    const text = new Instructions(skill);
    if (text.all.length === 0) throw new RatchetError("input", "It has no instruction to remove.", { file: text.file });
    const { cells } = ablationCells(baseline);
    if (cells.length === 0) {
      throw new RatchetError("input", `${name} has no regression case that can pass or fail.`, {
        fix: `Write some in suites/${name}/. Ablation never runs held-out cases.`,
      });
    }
    return {
      about: version,
      async estimate() {
        const most = cells.length * SEARCH.most + (await forecastChange(project, baseline)).trials.most;
        return estimate(project, cells, { least: cells.length * (project.config.repeats + SEARCH.least), most });
      },
      async work(run) {
        const { detail, verdicts, gated } = await ablateSkill(run, baseline, text);
        const candidates = await candidatesOf(run.current(), verdicts);
        return { skill: name, version, ...detail, complete: detail.complete && gated, candidates };
      },
    };
  },
  complete: ({ complete }) => complete,
});
