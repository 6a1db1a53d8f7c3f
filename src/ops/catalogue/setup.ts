import type { Entry } from "../operation.js";

export const SETUP = {} as const satisfies Record<string, Entry>;
