import type { Entry } from "../operation.js";

export const CASES = {} as const satisfies Record<string, Entry>;
