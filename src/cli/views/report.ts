import type { Output } from "../../ops/catalogue.js";
import { plural } from "../../util/text.js";
import { lines } from "../layout.js";

export function view({ out, csv, skills, waiting, records }: Output<"report">): string {
  return lines(
    out && `Wrote ${out}: ${plural(skills, "skill")}, ${plural(waiting, "candidate")} waiting.`,
    csv && `Wrote ${csv}.`,
    records === 0
      ? "Nothing has been measured yet. Run `ratchet eval` first."
      : "Held-out cases are shown too, so keep this from any agent that improves your skills.",
  );
}
