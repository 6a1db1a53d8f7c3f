import { z } from "zod";
import { Bindings } from "../core/bindings.js";
import { Counts } from "../core/evidence.js";
import type { Finding } from "../core/finding.js";
import { Sandboxing } from "../core/record.js";
import { hashOf } from "../util/hash.js";
import { Provenance, Standing } from "./types.js";

export const RECEIPT_FORMAT = 1;

const run = { record: z.string(), at: z.string(), commit: z.string().nullable() };

export const Receipt = z.object({
  type: z.literal("receipt"),
  format: z.number(),
  skill: z.string(),
  version: z.string(),
  /** The hash of each file. `version` is the hash of this map. */
  files: z.record(z.string(), z.string()),
  provenance: Provenance.nullable(),
  /** Null where git shows no earlier version. */
  changes: z
    .object({
      since: z.string(),
      files: z.array(z.object({ path: z.string(), change: z.enum(["added", "changed", "removed"]) })),
      /** Null where the text that it removes quotes a held-out case. */
      patch: z.string().nullable(),
    })
    .nullable(),
  /** `seen` is null where no run of this version recorded the agent's tools. */
  tools: z.object({ declared: z.array(z.string()), seen: z.array(z.string()).nullable() }),
  product: Bindings.shape.product,
  tested: Standing.shape.tested,
  /** Only those that passed on this version, with their present inputs. */
  suites: z.array(
    z.object({
      ...run,
      hash: z.string().nullable(),
      cases: Standing.shape.cases,
      trials: Counts,
      provider: z.string().nullable(),
      model: z.string().nullable(),
      answered: z.array(z.string()),
      sandbox: Sandboxing,
      deployedWith: z.array(z.string()),
    }),
  ),
  tests: z.array(z.object({ ...run, file: z.string(), summary: z.string() })),
  limits: z.array(z.string()),
  /** To be run in the skill's repository. Null where there is no suite. */
  reproduce: z.string().nullable(),
  /** Covers every other field. It is no signature. */
  hash: z.string(),
});
export type Receipt = z.infer<typeof Receipt>;

export const UNSIGNED =
  "The receipt is not signed. Anyone can write one that matches any folder, so it does not prove who issued it or that the runs took place. Get it from a source that you trust, or reproduce the run in the skill's repository.";

export function isPassing(tested: Standing["tested"]): boolean {
  return tested === "proven" || tested === "inputs-unchanged";
}

/** How a receipt differs from itself or from a folder's files, given by their hashes. `raw` is all that its file holds. */
export function receiptFaults(
  receipt: Receipt,
  raw: Record<string, unknown>,
  files: Record<string, string>,
): Finding[] {
  const { hash, ...content } = raw;
  if (hashOf(content) !== hash || hashOf(receipt.files) !== receipt.version) {
    const message = "The receipt has been changed since it was issued.";
    return [{ level: "error", code: "receipt-altered", message, fix: "Get it again from its issuer." }];
  }
  const [listed, found] = [new Map(Object.entries(receipt.files)), new Map(Object.entries(files))];
  return [...new Set([...listed.keys(), ...found.keys()])].flatMap((file) => {
    const fault = (code: string, message: string): Finding => ({ level: "error", code, file, message });
    if (!found.has(file)) return fault("file-missing", "The folder lacks this file.");
    if (!listed.has(file)) return fault("file-added", "The receipt does not list this file.");
    if (listed.get(file) === found.get(file)) return [];
    return fault("file-changed", "This is not the file that the receipt speaks of.");
  });
}
