import { z } from "zod";
import { Finding } from "../core/finding.js";
import { RepairRecord } from "../core/record.js";
import { repairLedger } from "../decide/repair.js";
import { openProject } from "../project/project.js";
import { RatchetError } from "../util/errors.js";
import { reason } from "./inputs.js";
import { defineOperation } from "./operation.js";

export const operation = defineOperation({
  input: z.strictObject({
    keep: z.array(z.string()).default([]).describe("Settle a clash by keeping these candidates' changes"),
    reason: reason.optional(),
  }),
  output: z.object({
    ok: z.boolean(),
    done: z.array(z.string()),
    findings: z.array(Finding),
    record: RepairRecord.nullable(),
  }),
  async run(asked, { directory }) {
    if (asked.keep.length > 0 && !asked.reason) throw new RatchetError("input", "--keep needs --reason.");
    const repair = await repairLedger(await openProject(directory), asked);
    return { ok: repair.findings.length === 0, ...repair };
  },
  exitCode: ({ ok }) => (ok ? 0 : 1),
});
