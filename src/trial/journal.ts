import type { Spent } from "../core/events.js";
import { type Line, readLines, type TrialWriter, trialWriter } from "../ledger/trial-file.js";
import { sha256 } from "../util/hash.js";

export const NOTHING_SPENT: Spent = { calls: 0, trials: 0, tokens: 0, usd: 0 };

/**
 * One run's trials and replies, written as they finish. A resumed run does the same work in the same order,
 * and finds here what it has already paid for. Each line is given out once, and only to its own run.
 */
export class Journal {
  #total = NOTHING_SPENT;
  readonly #byScope = new Map<string, Spent>();
  readonly #earlier = new Map<string, Line>();
  readonly #asked = new Map<string, number>();
  readonly #writer: TrialWriter;

  constructor(root: string, run: string) {
    this.#writer = trialWriter(root, run);
    for (const line of readLines(root, run)) {
      this.#total = add(this.#total, line);
      // An outage is worth another try. A timeout may be the skill's own doing, so it stands.
      const stands = line.type === "reply" || (line.type === "trial" && (line.error?.kind ?? "timeout") === "timeout");
      if (stands) this.#earlier.set(line.key, line);
    }
  }

  /** The key for the next piece of work of this name. Work within one scope must be asked for in a fixed order. */
  nextKey(scope: string, name: string): string {
    const work = `${scope}\0${name}`;
    const count = this.#asked.get(work) ?? 0;
    this.#asked.set(work, count + 1);
    return sha256(`${work}\0${count}`).slice(0, 16);
  }

  recall(scope: string, key: string): Line | undefined {
    const line = this.#earlier.get(key);
    if (line) this.#byScope.set(scope, add(this.spent(scope), line));
    return line;
  }

  write(scope: string, line: Line): void {
    this.#total = add(this.#total, line);
    this.#byScope.set(scope, add(this.spent(scope), line));
    this.#writer.append(line);
  }

  /** With no scope, the sum of every line of the run, those from before a resumption too. */
  spent(scope?: string): Spent {
    return scope === undefined ? this.#total : (this.#byScope.get(scope) ?? NOTHING_SPENT);
  }

  close(): void {
    this.#writer.close();
  }
}

export function addDollars(a: number | null, b: number | null): number | null {
  return a === null || b === null ? null : Math.round((a + b) * 1e9) / 1e9;
}

export function addSpent(a: Spent, b: Spent): Spent {
  const usd = addDollars(a.usd, b.usd);
  return { calls: a.calls + b.calls, trials: a.trials + b.trials, tokens: a.tokens + b.tokens, usd };
}

function add(spent: Spent, { type, calls, tokens, usd }: Line): Spent {
  return addSpent(spent, { calls, trials: Number(type === "trial"), tokens, usd });
}
