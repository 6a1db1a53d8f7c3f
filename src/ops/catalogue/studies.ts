import type { Entry } from "../operation.js";

export const STUDIES = {} as const satisfies Record<string, Entry>;
