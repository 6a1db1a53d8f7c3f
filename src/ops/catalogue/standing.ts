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
  record: { summary: "Put an outside test run in the ledger", effect: "write", load: () => import("../record.js") },
  docs: { summary: "Generate each skill's page and a catalogue", effect: "write", load: () => import("../docs.js") },
  receipt: {
    summary: "Export what an installer needs to know of a skill",
    effect: "write",
    load: () => import("../receipt.js"),
  },
  "receipt verify": {
    summary: "Check a receipt against a skill's folder",
    effect: "read",
    load: () => import("../receipt-verify.js"),
  },
} as const satisfies Record<string, Entry>;
