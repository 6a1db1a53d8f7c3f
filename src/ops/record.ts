import { resolve } from "node:path";
import { z } from "zod";
import { Finding } from "../core/finding.js";
import { TestRecord } from "../core/record.js";
import { openProject } from "../project/project.js";
import { recordTests } from "../status/record-tests.js";
import { defineOperation } from "./operation.js";

export const operation = defineOperation({
  input: z.strictObject({
    reports: z.array(z.string().min(1)).min(1).describe("The JUnit XML reports of one test run"),
    file: z.string().min(1).optional().describe("The one test file that ran, for reports that name none"),
  }),
  positional: ["reports"],
  output: z.object({ records: z.array(TestRecord), findings: z.array(Finding) }),
  async run({ reports, file }, { directory }) {
    const paths = reports.map((report) => resolve(directory, report));
    return recordTests(await openProject(directory), paths, file && resolve(directory, file));
  },
});
