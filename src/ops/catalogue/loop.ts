import type { Entry } from "../operation.js";

export const LOOP = {
  eval: { summary: "Measure skills on fresh trials", effect: "spend", load: () => import("../eval.js") },
  improve: { summary: "Run the bounded loop on one skill", effect: "spend", load: () => import("../improve.js") },
  sweep: { summary: "Improve every skill under one budget", effect: "spend", load: () => import("../sweep.js") },
  propose: {
    summary: "Put a handwritten change through the gate",
    effect: "spend",
    load: () => import("../propose.js"),
  },
} as const satisfies Record<string, Entry>;

export const DECISIONS = {
  queue: { summary: "List the candidates that wait", effect: "read", load: () => import("../queue.js") },
  show: { summary: "Show one candidate's change and evidence", effect: "read", load: () => import("../show.js") },
  adopt: { summary: "Make a candidate's exact version active", effect: "decide", load: () => import("../adopt.js") },
  reject: { summary: "Turn a candidate down", effect: "decide", load: () => import("../reject.js") },
  rollback: { summary: "Restore a skill's previous version", effect: "decide", load: () => import("../rollback.js") },
  publish: {
    summary: "Open a pull request for each skill with something queued",
    effect: "decide",
    load: () => import("../publish.js"),
  },
  log: { summary: "List the ledger's records", effect: "read", load: () => import("../log.js") },
  gc: { summary: "Drop uncited transcripts and finished branches", effect: "write", load: () => import("../gc.js") },
  "ledger verify": {
    summary: "Check that the records are whole and unaltered",
    effect: "read",
    load: () => import("../ledger-verify.js"),
  },
  "ledger repair": {
    summary: "Make the ledger whole after a revert, a cherry-pick or a clash",
    effect: "decide",
    load: () => import("../ledger-repair.js"),
  },
} as const satisfies Record<string, Entry>;
