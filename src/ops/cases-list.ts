import { z } from "zod";
import { buildChecks } from "../cases/checks.js";
import { type Draft, DraftSet, draftFile, Origin } from "../cases/drafts.js";
import { selectDrafts } from "../cases/select.js";
import { describeCheck } from "../grade/describe.js";
import { openProject } from "../project/project.js";
import { skillName } from "./inputs.js";
import { defineOperation } from "./operation.js";

const Listed = z.object({
  id: z.string(),
  skill: z.string(),
  set: DraftSet,
  input: z.string(),
  files: z.array(z.object({ path: z.string(), content: z.string() })).default([]),
  applies: z.boolean(),
  tags: z.array(z.string()),
  checks: z.array(z.string()),
  good: z.string().nullable(),
  bad: z.string().nullable(),
  origin: Origin,
  why: z.string(),
});

async function listed(draft: Draft): Promise<z.infer<typeof Listed>> {
  const checks = await buildChecks(draft.expected, draftFile(draft.id));
  return Listed.parse({ ...draft, checks: checks.map(describeCheck) });
}

export const operation = defineOperation({
  input: z.strictObject({ skill: skillName.optional().describe("Only this skill's drafts") }),
  output: z.object({ drafts: z.array(Listed) }),
  async run({ skill }, { directory, emit }) {
    const drafts = selectDrafts(await openProject(directory), { ids: [], all: true, skill }, emit);
    return { drafts: await Promise.all(drafts.map(listed)) };
  },
});
