import { z } from "zod";
import { collectGarbage } from "../decide/gc.js";
import { openProject } from "../project/project.js";
import { defineOperation } from "./operation.js";

export const operation = defineOperation({
  input: z.strictObject({
    keepDays: z.number().nonnegative().default(0).describe("Keep what is newer than so many days"),
  }),
  output: z.object({ transcripts: z.number(), bytes: z.number(), branches: z.array(z.string()) }),
  run: async ({ keepDays }, { directory }) => collectGarbage(await openProject(directory), keepDays),
});
