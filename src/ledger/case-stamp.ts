import { z } from "zod";
import type { Case, Check } from "../core/suite.js";
import { hashFiles } from "../util/files.js";
import { hashOf } from "../util/hash.js";

/** Kept with a transcript, so that it is never graded again against a case that the agent did not get. */
export const CaseStamp = z.object({ files: z.string(), checks: z.array(z.string()) });
export type CaseStamp = z.infer<typeof CaseStamp>;

const known = new WeakMap<Case, CaseStamp>();

export function stampOf(item: Case): CaseStamp {
  const stamp = known.get(item) ?? {
    files: hashFiles(item.files).slice(0, 16),
    checks: item.checks.map((check) => checkStamp(item, check)),
  };
  known.set(item, stamp);
  return stamp;
}

export function checkStamp({ checkFiles }: Case, check: Check): string {
  return hashOf([check, checkFiles]).slice(0, 16);
}
