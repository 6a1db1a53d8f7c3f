import { CASES } from "./catalogue/cases.js";
import { DECISIONS, LOOP } from "./catalogue/loop.js";
import { REPORT } from "./catalogue/report.js";
import { SETUP } from "./catalogue/setup.js";
import { STANDING } from "./catalogue/standing.js";
import { STUDIES } from "./catalogue/studies.js";

export const GROUPS = {
  "Set up": SETUP,
  "Measure and improve": LOOP,
  "Review and decide": { ...DECISIONS, ...REPORT },
  Investigate: STUDIES,
  Cases: CASES,
  Standing: STANDING,
};

/** Every operation, by its command's name. */
export const CATALOGUE = { ...SETUP, ...LOOP, ...DECISIONS, ...REPORT, ...STUDIES, ...CASES, ...STANDING };
export type OperationName = keyof typeof CATALOGUE;
