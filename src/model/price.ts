import type { Usage } from "../core/call.js";
import type { Price } from "../core/config.js";

/** Where a price leaves the cache out, it errs high, so that `usd` stays a bound: no discount, and a dearer write. */
const CACHE_WRITE_FACTOR = 1.25;

/** Both vendors charge half for a request in a batch. */
const BATCH_FACTOR = 0.5;

/** In dollars. */
export function costOf(usage: Usage, price: Price, batch = false): number {
  const { input, output, cacheRead = input, cacheWrite = input * CACHE_WRITE_FACTOR } = price;
  const full =
    usage.input * input + usage.output * output + usage.cacheRead * cacheRead + usage.cacheWrite * cacheWrite;
  return (full * (batch ? BATCH_FACTOR : 1)) / 1e6;
}
