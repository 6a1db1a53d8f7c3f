import { randomUUID } from "node:crypto";
import { type Meter, NO_USAGE, type Result } from "../core/call.js";
import type { Emit } from "../core/events.js";
import type { Answer } from "../model/api.js";
import type { Batches, BatchSignals } from "../model/batch/batches.js";
import { plural } from "../util/text.js";
import type { Forecast } from "./forecast.js";
import type { Receipt, Receipts } from "./receipts.js";

/** Skills that run side by side ask at about the same time, and can share a batch. */
const GATHER_MS = 50;
/** Well inside both vendors' limits. */
const MAX_ITEMS = 10_000;
const MAX_BYTES = 100e6;

/** With a receipt, the result is final at the provider, and has been charged. */
export interface Reply {
  result: Result<Answer>;
  receipt?: Receipt;
}

interface Item {
  id: string;
  asks: string;
  body: object;
  bytes: number;
  meter: Meter;
  resolve(reply: Reply): void;
  reject(error: unknown): void;
}

/** Gathers requests into batches, in portions that the dollars left should cover. */
export class Sender {
  readonly #waiting = new Set<Item>();
  readonly #collected = new Map<string, ReturnType<Batches["collect"]>>();
  /** The forecast cost of each portion that is out. */
  readonly #out = new Map<Item[], number>();
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly batches: Batches,
    private readonly receipts: Receipts,
    private readonly forecast: Forecast,
    private readonly context: BatchSignals & { emit: Emit },
  ) {}

  send(asks: string, body: object, meter: Meter): Promise<Reply> {
    return new Promise((resolve, reject) => {
      const bytes = Buffer.byteLength(JSON.stringify(body));
      this.#waiting.add({ id: randomUUID(), asks, body, bytes, meter, resolve, reject });
      this.#flushSoon();
    });
  }

  /** The reply to a request that this run submitted before it was interrupted. */
  async recover(receipt: Receipt, meter: Meter): Promise<Reply> {
    const { batch, id, counted } = receipt;
    if (!this.#collected.has(batch)) this.#note(`Collecting the batch ${batch}, which this run had submitted.`);
    const collecting = this.#collected.get(batch) ?? this.batches.collect(batch, this.context);
    this.#collected.set(batch, collecting);
    const collected = await collecting;
    if (!collected.ok) return { result: collected };
    const result = collected.value(id);
    if (!result.ok || counted) return { result, receipt };
    const refusal = await meter.claim();
    if (refusal) return { result: { ok: false, fault: refusal } };
    this.#charge(result.value, meter);
    return { result, receipt };
  }

  #flushSoon(): void {
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      for (let portion = this.#nextPortion(); portion.length > 0; portion = this.#nextPortion()) {
        void this.#deliver(portion);
      }
    }, GATHER_MS);
  }

  #nextPortion(): Item[] {
    const room = [...this.#out.values()].reduce((left, usd) => left - usd, this.forecast.dollarsLeft);
    const portion: Item[] = [];
    let [usd, bytes] = [0, 0];
    for (const item of this.#waiting) {
      const cost = this.forecast.costOf(item.bytes);
      const fits = usd + cost <= room && bytes + item.bytes <= MAX_BYTES && portion.length < MAX_ITEMS;
      // With nothing out, one request may always go, as a single call may while any money is left.
      if (!fits && (portion.length > 0 || this.#out.size > 0)) break;
      this.#waiting.delete(item);
      portion.push(item);
      usd += cost;
      bytes += item.bytes;
    }
    if (portion.length > 0) this.#out.set(portion, usd);
    return portion;
  }

  async #deliver(portion: Item[]): Promise<void> {
    try {
      const granted: Item[] = [];
      for (const item of portion) {
        const refusal = await item.meter.claim();
        if (refusal) item.resolve({ result: { ok: false, fault: refusal } });
        else granted.push(item);
      }
      if (granted.length > 0) {
        const replyTo = await this.#exchange(granted);
        for (const item of granted) item.resolve(replyTo(item));
      }
    } catch (error) {
      for (const item of portion) item.reject(error);
    }
    this.#out.delete(portion);
    if (this.#waiting.size > 0) this.#flushSoon();
  }

  async #exchange(portion: Item[]): Promise<(item: Item) => Reply> {
    const submitted = await this.batches.submit(portion, this.context);
    if (!submitted.ok) return () => ({ result: submitted });
    const batch = submitted.value;
    this.receipts.submitted(batch, portion);
    this.#note(`Waiting for the batch ${batch}, of ${plural(portion.length, "trial")}.`);
    const collected = await this.batches.collect(batch, this.context);
    if (!collected.ok) return () => ({ result: collected });
    return ({ id, meter }) => {
      const result = collected.value(id);
      if (result.ok) this.#charge(result.value, meter);
      return { result, receipt: { batch, id, counted: false } };
    };
  }

  #charge({ model: answered, usage, usd }: Answer, meter: Meter): void {
    meter.charge({ model: this.batches.model, answered, usage: usage ?? NO_USAGE, usd, batch: true });
  }

  #note(message: string): void {
    this.context.emit({ type: "note", level: "info", message });
  }
}
