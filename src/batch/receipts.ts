import { appendFileSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { namesIn } from "../core/reach.js";
import { jsonOrNothing } from "../util/json.js";
import { SCRATCH, scratchFolder } from "../util/layout.js";

const Line = z.union([
  z.object({ batch: z.string(), items: z.record(z.string(), z.string()) }),
  z.object({ counted: z.string() }),
  z.object({ used: z.string() }),
]);

/** One request that has been submitted. */
export interface Receipt {
  batch: string;
  id: string;
  /** Its cost is in the journal already, though its trial did not finish. */
  counted: boolean;
}

export function hasBatches(root: string): boolean {
  return namesIn(join(root, SCRATCH, "batches")).length > 0;
}

/** What one run has submitted and not yet used, on disk, so that it outlasts a crash. Each answer is used once. */
export class Receipts {
  readonly #file: string;
  /** Left by this run before it was interrupted, by what they ask. */
  readonly #earlier = new Map<string, Receipt[]>();
  readonly #unused = new Map<string, Set<string>>();

  constructor(root: string, run: string) {
    this.#file = join(scratchFolder(root, "batches"), `${run}.jsonl`);
    const lines = existsSync(this.#file) ? readFileSync(this.#file, "utf8").split("\n").flatMap(readLine) : [];
    const used = new Set(lines.flatMap((line) => ("used" in line ? line.used : [])));
    const counted = new Set(lines.flatMap((line) => ("counted" in line ? line.counted : [])));
    for (const { batch, items } of lines.filter((line) => "batch" in line)) {
      const left = Object.entries(items).filter(([id]) => !used.has(id));
      if (left.length > 0) this.#unused.set(batch, new Set(left.map(([id]) => id)));
      for (const [id, asks] of left) {
        const same = this.#earlier.get(asks) ?? [];
        same.push({ batch, id, counted: counted.has(id) });
        this.#earlier.set(asks, same);
      }
    }
  }

  get isEmpty(): boolean {
    return this.#unused.size === 0;
  }

  take(asks: string): Receipt | undefined {
    return this.#earlier.get(asks)?.shift();
  }

  submitted(batch: string, items: { id: string; asks: string }[]): void {
    this.#unused.set(batch, new Set(items.map(({ id }) => id)));
    this.#write({ batch, items: Object.fromEntries(items.map(({ id, asks }) => [id, asks])) });
  }

  counted({ id }: Receipt): void {
    this.#write({ counted: id });
  }

  /** Written before the journal's line: a crash between the two loses an answer, and cannot count one twice. */
  used({ batch, id }: Receipt): { wasLast: boolean } {
    this.#write({ used: id });
    const left = this.#unused.get(batch);
    left?.delete(id);
    return { wasLast: left?.size === 0 && this.#unused.delete(batch) };
  }

  close(): void {
    if (this.isEmpty) rmSync(this.#file, { force: true });
  }

  /** The break comes first, so that a torn line does not spoil the next. */
  #write(line: z.infer<typeof Line>): void {
    appendFileSync(this.#file, `\n${JSON.stringify(line)}`, { flush: "batch" in line });
  }
}

function readLine(text: string): z.infer<typeof Line>[] {
  const { data } = Line.safeParse(jsonOrNothing(text));
  return data ? [data] : [];
}
