import { z } from "zod";
import { clashFindings, History } from "../candidate/history.js";
import { Finding } from "../core/finding.js";
import { deletedRecords, verifyLedger } from "../ledger/verify.js";
import { recoverDecision } from "../project/decision-commit.js";
import { locate, openProject } from "../project/project.js";
import { orFinding } from "../status/gather.js";
import { commitOf } from "../util/git.js";
import { defineOperation } from "./operation.js";

export const operation = defineOperation({
  input: z.strictObject({}),
  output: z.object({ ok: z.boolean(), records: z.number(), findings: z.array(Finding) }),
  async run(_asked, { directory }) {
    const { root } = await locate(directory);
    await recoverDecision(root);
    const { records, findings } = verifyLedger(root);
    if (await commitOf(root, "HEAD")) findings.push(...(await deletedRecords(root, records)));
    // The ledger can be verified while the config is broken.
    const skills = await orFinding([], "config-invalid", async () => (await openProject(directory)).skills);
    findings.push(...clashFindings(new History(records, skills)));
    return { ok: findings.every((finding) => finding.level !== "error"), records: records.length, findings };
  },
  exitCode: ({ ok }) => (ok ? 0 : 1),
});
