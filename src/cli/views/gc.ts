import { whole } from "../../core/format.js";
import type { Output } from "../../ops/catalogue.js";
import { plural } from "../../util/text.js";

export function view({ transcripts, bytes, branches }: Output<"gc">): string {
  const dropped = `${plural(transcripts, "transcript")} (${whole(bytes / 1000)} kB), and the branches of ${plural(branches.length, "finished candidate")}`;
  return `Dropped ${dropped}. The ledger is untouched.`;
}
