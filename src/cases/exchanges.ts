import { type LogEvent, type PlainRow, readRow } from "./log-events.js";
import { jsonLines } from "./log-files.js";

/** One prompt, what the agent did about it, and what the user said next. */
export interface Exchange {
  line: number;
  input: string;
  answer: string;
  skills: Set<string>;
  /** The first tool failure after each skill had loaded, by the skill's name in the log. */
  toolFailures: Map<string, string>;
  outage: boolean;
  /** The user's next message, and whether it corrects the agent. */
  next?: { text: string; corrects: boolean };
  expectedSkill?: string;
  /** The prompt itself corrects an earlier answer. */
  isCorrection?: boolean;
}

const CORRECTS = [
  /^\W{0,5}(no|nope|wrong|incorrect|stop|wait|actually|not quite|not like that|undo|revert)\b(?! (problem|worries|thanks|thank you|need|more|rush))(?!, (thanks|thank you|that'?s (all|fine|it)))/i,
  /\b(that|this|it|which)('s| is| was| looks) (still )?(wrong|incorrect|not (right|correct|what))/i,
  /\byou('ve| have)? (forgot|missed|ignored|skipped|broke|didn't|did not|should have|shouldn't|should not|were supposed|weren't supposed)/i,
  /\b(I (said|told you|asked (for|you)|meant|didn't ask|did not ask)|not what I|why did(n't)? you)\b/i,
  /\b((doesn't|does not|didn't|did not) work|still (fails|failing|broken|wrong))\b/i,
  /^\W{0,5}(please )?(don't|do not|never) (?!worry|mind)/i,
  /不对|错了|不是这样/,
];

/** Trouble with a network or a service, which no skill can mend. */
const OUTAGE =
  /\b(ECONN(RESET|REFUSED)|ETIMEDOUT|ENOTFOUND|EAI_AGAIN|rate.?limit|overloaded|too many requests|service unavailable|bad gateway|gateway time-?out|could not resolve host|network is unreachable|(HTTP\S{0,4}|status|API error):? (429|5\d\d))/i;

/** `onUnreadable` gets each line that is not JSON, or has no known shape. */
export async function* exchangesIn(file: string, onUnreadable: (line: number) => void): AsyncGenerator<Exchange> {
  let open: Exchange | undefined;
  for await (const { line, value } of jsonLines(file)) {
    const row = readRow(value);
    if (row === null) onUnreadable(line);
    else if (!Array.isArray(row)) yield plainExchange(row, line);
    for (const event of Array.isArray(row) ? row : []) {
      if (event.type === "break") {
        if (open) yield open;
        open = undefined;
      } else if (event.type === "prompt") {
        // Some versions of Codex log a prompt twice.
        if (open?.input === event.text && !open.answer) continue;
        const isCorrection: boolean = open !== undefined && corrects(event.text);
        if (open) yield { ...open, next: { text: event.text, corrects: isCorrection } };
        open = {
          line,
          input: event.text,
          answer: "",
          skills: new Set(),
          toolFailures: new Map(),
          outage: false,
          isCorrection,
        };
      } else if (open) add(open, event);
    }
  }
  if (open) yield open;
}

function corrects(text: string): boolean {
  const start = text.slice(0, 300).replaceAll("’", "'");
  return CORRECTS.some((pattern) => pattern.test(start));
}

function add(exchange: Exchange, event: LogEvent): void {
  if (event.type === "answer") Object.assign(exchange, { answer: event.text, outage: false });
  else if (event.type === "skill") exchange.skills.add(event.name);
  else if (event.type === "outage") exchange.outage = true;
  else if (event.type === "tool-failure" && isTelling(event.text)) {
    for (const name of exchange.skills)
      if (!exchange.toolFailures.has(name)) exchange.toolFailures.set(name, event.text);
  }
}

/** A search that finds nothing also exits with 1, and prints nothing. */
function isTelling(failure: string): boolean {
  return failure.replace(/^Exit code \d+/, "").trim() !== "" && !OUTAGE.test(failure);
}

function plainExchange(row: PlainRow, line: number): Exchange {
  const skills = row.skills ?? [];
  const failure = row.toolError && isTelling(row.toolError) ? row.toolError : undefined;
  return {
    line,
    input: row.input,
    answer: row.output ?? "",
    skills: new Set(skills),
    toolFailures: new Map(failure ? skills.map((name) => [name, failure]) : []),
    outage: row.outage ?? false,
    next: row.correction ? { text: row.correction, corrects: true } : undefined,
    expectedSkill: row.expectedSkill ?? undefined,
  };
}
