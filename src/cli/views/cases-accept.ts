import type { Output } from "../../ops/catalogue.js";
import { plural } from "../../util/text.js";
import { blocks, table } from "../layout.js";

export function view({ accepted }: Output<"cases accept">): string {
  if (accepted.length === 0) return "No drafts wait.";
  const skills = [...new Set(accepted.map(({ skill }) => skill))];
  return blocks(
    table(
      ["draft", "case", "file"],
      accepted.map((each) => [each.id, each.case, each.file]),
    ),
    `Accepted ${plural(accepted.length, "draft")}. Commit the files, then run \`ratchet eval ${skills.join(" ")}\`.`,
  );
}
