import { z } from "zod";
import type { Skill } from "../core/skill.js";
import type { Case } from "../core/suite.js";
import { describeCheck } from "../grade/describe.js";
import { skillName } from "../ops/inputs.js";
import { operation as statusOperation } from "../ops/status.js";
import { screenOf } from "../project/heldout-screen.js";
import type { Project } from "../project/project.js";
import { Standing } from "../standing/types.js";
import { withSafeErrors } from "./errors.js";
import { call, defineTool } from "./tool.js";

/** The only cases that an agent may know of. */
export async function regressionCases(project: Project, skill: Skill): Promise<Case[]> {
  return (await project.suite(skill))?.cases.filter(({ set }) => set === "regression") ?? [];
}

// `tested` and the findings are left out: they tell how held-out cases fared.
const Told = Standing.pick({
  name: true,
  path: true,
  version: true,
  valid: true,
  status: true,
  documented: true,
  enforced: true,
  used: true,
}).extend({ cases: Standing.shape.cases.pick({ regression: true }) });

export const status = defineTool({
  description: "List the repository's skills, and how many regression cases each has.",
  spends: false,
  input: z.strictObject({}),
  output: z.object({ skills: z.array(Told) }),
  run: (_asked, context) => call(statusOperation, {}, context),
});

export const read = defineTool({
  description: "Read an active skill's files and its regression cases.",
  spends: false,
  input: z.strictObject({ skill: skillName }),
  output: z.object({
    name: z.string(),
    version: z.string(),
    files: z.record(z.string(), z.string().nullable()).describe("By path. Null for a file that is not text"),
    cases: z.array(
      z.object({
        id: z.string(),
        input: z.string(),
        applies: z.boolean(),
        tags: z.array(z.string()),
        checks: z.array(z.string()),
      }),
    ),
  }),
  async run(asked, { project }) {
    const skill = await withSafeErrors(() => project.skill(asked.skill));
    const screened = (await screenOf(project)).skill(skill);
    const files = Object.entries(screened.files).map(([path, file]) => [
      path,
      file.encoding === "utf8" ? file.content : null,
    ]);
    const cases = await regressionCases(project, skill);
    return {
      ...skill,
      files: Object.fromEntries(files),
      cases: cases.map((each) => ({ ...each, checks: each.checks.map(describeCheck) })),
    };
  },
});
