import type { Usage } from "../core/call.js";
import type { Price } from "../core/config.js";

/** Where a price leaves the cache out, it errs high, so that `usd` stays a bound: no discount, and a dearer write. */
const CACHE_WRITE_FACTOR = 1.25;

/** In dollars. */
export function costOf(usage: Usage, price: Price): number {
  const { input, output, cacheRead = input, cacheWrite = input * CACHE_WRITE_FACTOR } = price;
  return (
    (usage.input * input + usage.output * output + usage.cacheRead * cacheRead + usage.cacheWrite * cacheWrite) / 1e6
  );
}
