import type { Entry } from "../operation.js";

export const CASES = {
  import: { summary: "Convert other tools' eval files to cases", effect: "write", load: () => import("../import.js") },
  harvest: {
    summary: "Draft cases from failures in transcripts",
    effect: "spend",
    load: () => import("../harvest.js"),
  },
  "cases draft": {
    summary: "Have a model draft cases and scripted checks",
    effect: "spend",
    load: () => import("../cases-draft.js"),
  },
  "cases add": { summary: "Turn one failure into a case", effect: "write", load: () => import("../cases-add.js") },
  "cases list": { summary: "Show the drafts that wait", effect: "read", load: () => import("../cases-list.js") },
  "cases accept": {
    summary: "Write drafts into their suites",
    effect: "decide",
    load: () => import("../cases-accept.js"),
  },
  "cases discard": { summary: "Delete drafts", effect: "decide", load: () => import("../cases-discard.js") },
} as const satisfies Record<string, Entry>;
