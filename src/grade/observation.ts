import { oneLine } from "../util/text.js";

/**
 * What a check found, before `not-` is applied. Where it `holds` or not, `why` is the sentence to show if that is
 * the unwanted result. An `outcome` stands whether or not the check is negated.
 */
export type Observation =
  { holds: boolean; why: string; score?: number } | { outcome: "fail" | "error" | "ungraded"; why: string };

export const holds = (why: string): Observation => ({ holds: true, why });
export const lacks = (why: string): Observation => ({ holds: false, why });
export const ungraded = (why: string): Observation => ({ outcome: "ungraded", why });
export const broken = (why: string): Observation => ({ outcome: "error", why });

export const NO_WORKSPACE = ungraded("This check needs the trial's workspace, which is not kept.");

/** A value as it is quoted in a sentence. */
export function shown(value: unknown, limit = 200): string {
  return typeof value === "string" ? `"${oneLine(value, limit)}"` : oneLine(JSON.stringify(value) ?? "nothing", limit);
}
