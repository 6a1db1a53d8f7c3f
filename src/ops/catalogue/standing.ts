import type { Entry } from "../operation.js";

export const STANDING = {} as const satisfies Record<string, Entry>;
