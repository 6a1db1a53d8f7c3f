import type { Entry } from "../operation.js";

export const SETUP = {
  demo: {
    summary: "Run the whole loop on an example, with a local model",
    effect: "spend",
    load: () => import("../demo.js"),
  },
  init: {
    summary: "Set a repository up, and say what its skills lack",
    effect: "write",
    load: () => import("../init.js"),
  },
  prepare: {
    summary: "Import, check and draft cases, until each skill's suite can gate",
    effect: "spend",
    load: () => import("../prepare.js"),
  },
  doctor: { summary: "Check the set-up and each provider", effect: "spend", load: () => import("../doctor.js") },
} as const satisfies Record<string, Entry>;
