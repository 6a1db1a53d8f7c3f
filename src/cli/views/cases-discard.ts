import { plural } from "../../core/text.js";
import type { operation } from "../../ops/cases-discard.js";
import type { OutputOf } from "../../ops/operation.js";

export function view({ discarded }: OutputOf<typeof operation>): string {
  return discarded.length === 0 ? "No drafts wait." : `Discarded ${plural(discarded.length, "draft")}.`;
}
