import type { Output } from "../../ops/catalogue.js";
import { listed, plural } from "../../util/text.js";
import { blocks, section } from "../layout.js";
import { draftTable, ending } from "./cases-draft.js";

const REASONS: Record<keyof Output<"harvest">["passedOver"], string> = {
  outage: "the agent's provider was down",
  known: "already a case or a draft, or discarded",
  needsContext: "the prompt cannot stand alone, or is too long",
  overLimit: "over --limit; run the command again for more",
};

export function view(output: Output<"harvest">): string {
  const { files, exchanges, passedOver, unreadable, drafts } = output;
  return blocks(
    `Read ${plural(exchanges, "prompt")} in ${plural(files, "file")}.`,
    draftTable(drafts),
    section(
      "Failures passed over",
      Object.entries(passedOver).flatMap(([why, count]) =>
        count > 0 ? `${count}: ${REASONS[why as keyof typeof REASONS]}` : [],
      ),
    ),
    section(
      "Not JSON, or of no known shape",
      unreadable.map(({ file, count, lines }) =>
        lines.length > 0
          ? `${file}: ${plural(count, "line")} (${listed(lines.map(String), 10)}${count > lines.length ? ", …" : ""})`
          : `${file}: the file cannot be read`,
      ),
    ),
    ending(output),
  );
}
