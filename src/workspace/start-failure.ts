import { oneLine } from "../util/text.js";
import type { ProcessResult } from "./process.js";

/** What node, Python and the shells say when the script that they were given is not there. */
const NO_SCRIPT = /^Error.*Cannot find (module|package) .*|^\S*python\S*: can't open file .*/m;

/** Why the program can never run, or null. Such a failure must not pass for an answer, a refusal or an outage. */
export function startFailure({ startError, exitCode, stdout, stderr }: ProcessResult): string | null {
  if (startError) return `${startError}.`;
  if (exitCode === 0 || stdout.trim()) return null;
  const said = exitCode === 127 ? stderr.trim() || "exit code 127" : NO_SCRIPT.exec(stderr)?.[0];
  return said ? `${oneLine(said, 300)}.` : null;
}
