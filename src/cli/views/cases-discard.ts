import type { Output } from "../../ops/catalogue.js";
import { plural } from "../../util/text.js";

export function view({ discarded }: Output<"cases discard">): string {
  return discarded.length === 0 ? "No drafts wait." : `Discarded ${plural(discarded.length, "draft")}.`;
}
