import { z } from "zod";
import { ImportedFile, importFiles } from "../cases/import.js";
import { withCasesLock } from "../cases/suite-change.js";
import { openProject } from "../project/project.js";
import { skillName } from "./inputs.js";
import { defineOperation } from "./operation.js";

export const operation = defineOperation({
  input: z.strictObject({
    paths: z.array(z.string().min(1)).default([]).describe("Eval files or folders. Default: the whole repository"),
    skill: skillName.optional().describe("The skill that they test, where the path does not tell"),
    preview: z.boolean().optional().describe("Say what would be written, and write nothing"),
  }),
  positional: ["paths"],
  output: z.object({ preview: z.boolean(), files: z.array(ImportedFile) }),
  async run(asked, { directory }) {
    const project = await openProject(directory);
    const files = await withCasesLock(project.root, () => importFiles(project, directory, asked));
    return { preview: asked.preview ?? false, files };
  },
});
