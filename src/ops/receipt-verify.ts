import { z } from "zod";
import { Finding } from "../core/finding.js";
import { Receipt, UNSIGNED } from "../standing/receipt.js";
import { checkReceipt } from "../status/receipt-file.js";
import { defineOperation } from "./operation.js";

export const operation = defineOperation({
  input: z.strictObject({
    receipt: z.string().min(1).describe("The receipt's file"),
    folder: z.string().min(1).default(".").describe("The skill's folder. Default: this one"),
  }),
  positional: ["receipt", "folder"],
  output: z.object({
    /** Whether the receipt is whole, and the folder is the version that it names. */
    ok: z.boolean(),
    findings: z.array(Finding),
    caveat: z.string(),
    receipt: Receipt,
  }),
  async run(asked, { directory }) {
    const { receipt, findings } = await checkReceipt(directory, asked.receipt, asked.folder);
    return { ok: findings.every(({ level }) => level !== "error"), findings, caveat: UNSIGNED, receipt };
  },
  exitCode: ({ ok }) => (ok ? 0 : 1),
});
