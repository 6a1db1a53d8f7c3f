import type { Entry } from "../operation.js";

export const STANDING = {
  status: {
    summary: "List what the repository can prove of each skill",
    effect: "read",
    load: () => import("../status.js"),
  },
  explain: {
    summary: "Give the evidence for one skill's standing",
    effect: "read",
    load: () => import("../explain.js"),
  },
  verify: {
    summary: "Fail if a skill is untested, unused or failing; calls no model",
    effect: "read",
    load: () => import("../verify.js"),
  },
} as const satisfies Record<string, Entry>;
