import { plural } from "../util/text.js";
import type { Spent } from "./events.js";

export function percent(rate: number | null | undefined): string {
  return rate === null || rate === undefined ? "n/a" : `${Math.round(rate * 100)}%`;
}

/** A difference of pass rates, with its sign. */
export function points(difference: number | null): string {
  if (difference === null) return "n/a";
  const rounded = Math.round(difference * 100);
  return `${rounded >= 0 ? "+" : ""}${rounded} points`;
}

/** Passes out of graded trials, such as "2/3". */
export function score({ passed, failed }: { passed: number; failed: number }): string {
  return `${passed}/${passed + failed}`;
}

export function dollars(usd: number | null): string {
  if (usd === null) return "unknown cost";
  return `$${usd.toFixed(usd === 0 || usd >= 0.1 ? 2 : 4)}`;
}

export function whole(count: number): string {
  return String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ",");
}

export function spending({ trials, calls, tokens, usd }: Spent): string {
  return `${plural(trials, "trial")}, ${plural(calls, "call")}, ${whole(tokens)} tokens, ${dollars(usd)}`;
}

/** An arm as people read it. The default deployment needs no name. */
export function armLabel({ arm, deployment }: { arm: string; deployment: string | null }): string {
  return deployment && deployment !== "all" ? `${arm} (${deployment})` : arm;
}
