import type { Entry } from "../operation.js";

export const STUDIES = {
  retest: { summary: "Rebase a candidate and gate it again", effect: "spend", load: () => import("../retest.js") },
} as const satisfies Record<string, Entry>;
