import type { Entry } from "../operation.js";

export const REPORT = {
  report: { summary: "Write the evidence as one HTML page", effect: "write", load: () => import("../report.js") },
  transcript: { summary: "Show what the agent did on a case", effect: "read", load: () => import("../transcript.js") },
} as const satisfies Record<string, Entry>;
