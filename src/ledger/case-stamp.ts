import { z } from "zod";
import type { Case, Check } from "../core/suite.js";
import { hashFiles } from "../util/files.js";
import { hashOf } from "../util/hash.js";
import { oncePer } from "../util/once.js";

/** Kept with a transcript, so that it is never graded again against a case that the agent did not get. */
export const CaseStamp = z.object({ files: z.string(), checks: z.array(z.string()) });
export type CaseStamp = z.infer<typeof CaseStamp>;

export const stampOf = oncePer((item: Case): CaseStamp => {
  return { files: hashFiles(item.files).slice(0, 16), checks: item.checks.map((check) => checkStamp(item, check)) };
});

export function checkStamp({ checkFiles }: Case, check: Check): string {
  return hashOf([check, checkFiles]).slice(0, 16);
}
