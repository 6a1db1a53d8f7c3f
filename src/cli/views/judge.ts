import type { operation } from "../../ops/judge.js";
import type { OutputOf } from "../../ops/operation.js";
import { short } from "../../util/hash.js";
import { lines } from "../layout.js";

export function view({ summary, record }: OutputOf<typeof operation>): string {
  return lines(summary, `Recorded as ${short(record)}, in mode manual. It never counts as scripted evidence.`);
}
