import type { operation } from "../../ops/cases-discard.js";
import type { OutputOf } from "../../ops/operation.js";
import { plural } from "../../util/text.js";

export function view({ discarded }: OutputOf<typeof operation>): string {
  return discarded.length === 0 ? "No drafts wait." : `Discarded ${plural(discarded.length, "draft")}.`;
}
