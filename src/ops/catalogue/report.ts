import type { Entry } from "../operation.js";

export const REPORT = {
  report: { summary: "Write the evidence as one HTML page", effect: "write", load: () => import("../report.js") },
} as const satisfies Record<string, Entry>;
