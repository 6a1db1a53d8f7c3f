import type { Entry } from "../operation.js";

export const STUDIES = {
  check: {
    summary: "Gate a pull request: no changed skill regressed",
    effect: "spend",
    load: () => import("../check.js"),
  },
  retest: { summary: "Rebase a candidate and gate it again", effect: "spend", load: () => import("../retest.js") },
  calibrate: {
    summary: "Measure a suite's noise, and what the gate can detect",
    effect: "spend",
    load: () => import("../calibrate.js"),
  },
  ablate: {
    summary: "Find the instructions that carry the weight",
    effect: "spend",
    load: () => import("../ablate.js"),
  },
  conflicts: {
    summary: "Find skills that fail only in company, and why",
    effect: "spend",
    load: () => import("../conflicts.js"),
  },
  canary: { summary: "Check that a tagged cohort still holds", effect: "spend", load: () => import("../canary.js") },
  regrade: {
    summary: "Grade a run's transcripts again, with no new trial",
    effect: "spend",
    load: () => import("../regrade.js"),
  },
  judge: {
    summary: "Record your own judgment of a case or a run",
    effect: "decide",
    load: () => import("../judge.js"),
  },
  "heldout split": {
    summary: "Hold out a stable share of a skill's cases",
    effect: "write",
    load: () => import("../heldout-split.js"),
  },
  "heldout rotate": {
    summary: "Move worn held-out cases into the regression suite",
    effect: "write",
    load: () => import("../heldout-rotate.js"),
  },
} as const satisfies Record<string, Entry>;
