import type { Entry } from "../operation.js";

export const CASES = {
  "cases list": { summary: "Show the drafts that wait", effect: "read", load: () => import("../cases-list.js") },
  "cases accept": {
    summary: "Write drafts into their suites",
    effect: "decide",
    load: () => import("../cases-accept.js"),
  },
  "cases discard": { summary: "Delete drafts", effect: "decide", load: () => import("../cases-discard.js") },
} as const satisfies Record<string, Entry>;
