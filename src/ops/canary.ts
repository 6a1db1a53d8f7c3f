import { z } from "zod";
import { estimate } from "../run/estimate.js";
import { Canary, cohortsOf, runCanary } from "../studies/canary.js";
import { spendingFlags } from "./inputs.js";
import { defineSpending } from "./spending.js";

/** Rough trials that confirm a drop on one cell. */
const CONFIRMING_TRIALS = 12;

export const operation = defineSpending("canary", {
  input: z.strictObject({
    skills: z.array(z.string()).default([]).describe("Default: every skill with a tagged case"),
    tag: z.string().min(1).default("canary").describe("The tag of the cohort's cases"),
    ...spendingFlags,
  }),
  positional: ["skills"],
  output: z.object({ tag: z.string(), skills: z.array(Canary) }),
  async plan(project, { skills, tag }) {
    const cohorts = await cohortsOf(project, skills, tag);
    const cells = cohorts.flatMap((cohort) => cohort.cells);
    const least = cells.length * project.config.repeats;
    return {
      about: [skills, tag],
      estimate: () => estimate(project, cells, { least, most: least + cells.length * CONFIRMING_TRIALS }),
      async work(run) {
        run.require(least, "this canary");
        return { tag, skills: await run.each(cohorts, (cohort) => runCanary(run, cohort)) };
      },
    };
  },
  complete: ({ skills }) => skills.every(({ verdict }) => verdict !== "inconclusive"),
  exitCode({ skills }) {
    if (skills.some(({ verdict }) => verdict === "regressed")) return 1;
    return skills.every(({ verdict }) => verdict === "held") ? 0 : 3;
  },
});
