import { z } from "zod";
import { addCase, Failure } from "../cases/add.js";
import { DraftSet } from "../cases/drafts.js";
import { withCasesLock } from "../cases/suite-change.js";
import { describeCheck } from "../grade/describe.js";
import { openProject } from "../project/project.js";
import { defineOperation } from "./operation.js";

export const operation = defineOperation({
  input: Failure,
  positional: ["skill"],
  output: z.object({
    skill: z.string(),
    case: z.string(),
    set: DraftSet,
    file: z.string(),
    checks: z.array(z.string()),
    redacted: z.boolean(),
  }),
  async run(asked, { directory }) {
    const project = await openProject(directory);
    const { skill, item, redacted } = await withCasesLock(project.root, () => addCase(project, asked));
    return { skill, case: item.id, set: item.set, file: item.file, checks: item.checks.map(describeCheck), redacted };
  },
});
