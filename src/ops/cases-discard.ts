import { z } from "zod";
import { closeDraft } from "../cases/drafts.js";
import { Selection, selectDrafts } from "../cases/select.js";
import { withCasesLock } from "../cases/suite-change.js";
import { openProject } from "../project/project.js";
import { defineOperation } from "./operation.js";

export const operation = defineOperation({
  input: Selection,
  positional: ["ids"],
  output: z.object({ discarded: z.array(z.object({ id: z.string(), skill: z.string() })) }),
  async run(asked, { directory, emit }) {
    const project = await openProject(directory);
    return withCasesLock(project.root, async () => {
      const drafts = selectDrafts(project, asked, emit);
      for (const { id } of drafts) closeDraft(project.root, id);
      return { discarded: drafts.map(({ id, skill }) => ({ id, skill })) };
    });
  },
});
