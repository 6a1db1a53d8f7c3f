import { z } from "zod";
import { ListedRecord } from "../core/record.js";
import { openProject } from "../project/project.js";
import { defineOperation } from "./operation.js";

export const operation = defineOperation({
  input: z.strictObject({
    skill: z.string().optional().describe("Only this skill's records"),
    limit: z.int().positive().optional().describe("Only the latest so many"),
  }),
  positional: ["skill"],
  output: z.object({ records: z.array(ListedRecord) }),
  async run({ skill, limit }, context) {
    const project = await openProject(context.directory);
    const all = project.ledger.records();
    const of = (name: string): typeof all => all.filter((record) => "skill" in record && record.skill === name);
    // A skill that has been deleted still has a history.
    const records = skill === undefined ? all : of(of(skill).length > 0 ? skill : project.skill(skill).name);
    return { records: records.slice(-(limit ?? records.length)) };
  },
});
