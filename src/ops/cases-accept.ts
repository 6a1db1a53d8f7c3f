import { z } from "zod";
import { acceptDrafts } from "../cases/accept.js";
import { DraftSet } from "../cases/drafts.js";
import { Selection, selectDrafts } from "../cases/select.js";
import { withCasesLock } from "../cases/suite-change.js";
import { openProject } from "../project/project.js";
import { defineOperation } from "./operation.js";

export const operation = defineOperation({
  input: Selection,
  positional: ["ids"],
  output: z.object({
    accepted: z.array(
      z.object({ id: z.string(), skill: z.string(), set: DraftSet, case: z.string(), file: z.string() }),
    ),
  }),
  async run(asked, { directory, emit }) {
    const project = await openProject(directory);
    return withCasesLock(project.root, async () => ({
      accepted: await acceptDrafts(project, selectDrafts(project, asked, emit)),
    }));
  },
});
