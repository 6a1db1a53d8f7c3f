import { z } from "zod";
import { estimate } from "../run/estimate.js";
import { Calibrated, calibrateSkill } from "../studies/calibrate.js";
import { baselineOf } from "../verdict/baseline.js";
import { skillName, spendingFlags } from "./inputs.js";
import { defineSpending } from "./spending.js";

export const operation = defineSpending("calibrate", {
  input: z.strictObject({ skill: skillName, ...spendingFlags }),
  positional: ["skill"],
  output: Calibrated.extend({ skill: z.string(), version: z.string() }),
  async plan(project, asked) {
    const skill = project.skill(asked.skill);
    const baseline = await baselineOf(project, skill);
    const trials = 2 * project.config.repeats * baseline.own.length;
    return {
      about: skill.version,
      estimate: () => estimate(project, baseline.own, { least: trials, most: trials }),
      work: async (run) => ({ skill: skill.name, version: skill.version, ...(await calibrateSkill(run, baseline)) }),
    };
  },
  complete: ({ complete }) => complete,
});
