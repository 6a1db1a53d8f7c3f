// What agent programs say when they cannot work at all.

import type { Fault } from "../core/call.js";

export const NO_LOGIN =
  /not (logged|signed) in|(please|run \S*) ?\/?log ?in|(log|sign) in again|(invalid|incorrect|missing) api[ _-]?key|401 unauthorized/i;

export const AT_LIMIT =
  /you['’]ve (hit|reached) your [\w'’ -]{0,40}limit|(usage|session|weekly|\d-hour) limit reached/i;

/** `said` is the program's own line, which gives the time on the owner's clock. */
export function limitFault(who: string, said: string): Fault {
  const stamp = /\|(\d{10})\b/.exec(said)?.[1];
  const when = stamp
    ? `${new Date(Number(stamp) * 1000).toISOString().slice(0, 16).replace("T", " ")} UTC`
    : /(?:resets|try again)(?: at| on)? (.+?)(?: [·∙]|\.(?: |$)|$)/i.exec(said)?.[1];
  const time = when ? (when.startsWith("in ") ? when : `after ${when}`) : "when it is renewed";
  return { kind: "quota", message: `${who} has used up its allowance: "${said}" Go on with --resume ${time}.` };
}
