import { z } from "zod";
import { openProject } from "../project/project.js";
import { PAGE_STATES, writePages } from "../status/pages.js";
import { defineOperation } from "./operation.js";

export const operation = defineOperation({
  input: z.strictObject({}),
  output: z.object({
    folder: z.string(),
    pages: z.array(z.object({ path: z.string(), state: z.enum(PAGE_STATES) })),
  }),
  async run(_asked, { directory }) {
    const project = await openProject(directory);
    return { folder: project.config.standing.docs, pages: writePages(project) };
  },
});
