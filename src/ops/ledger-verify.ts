import { z } from "zod";
import { Finding } from "../core/finding.js";
import { deletedRecords, verifyLedger } from "../ledger/verify.js";
import { recoverDecision } from "../project/decision-commit.js";
import { locate } from "../project/project.js";
import { commitOf } from "../util/git.js";
import { defineOperation } from "./operation.js";

export const operation = defineOperation({
  input: z.strictObject({}),
  output: z.object({ ok: z.boolean(), records: z.number(), findings: z.array(Finding) }),
  async run(_asked, { directory }) {
    const { root } = await locate(directory);
    await recoverDecision(root);
    const { records, findings } = verifyLedger(root);
    if (await commitOf(root, "HEAD")) findings.push(...(await deletedRecords(root)));
    return { ok: findings.every((finding) => finding.level !== "error"), records: records.length, findings };
  },
  exitCode: ({ ok }) => (ok ? 0 : 1),
});
