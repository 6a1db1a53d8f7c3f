import type { Output } from "../../ops/catalogue.js";
import { cutMiddle, plural } from "../../util/text.js";
import { blocks, bold, dim, lines } from "../layout.js";

const field = (name: string, text: string | null): string | null =>
  text === null
    ? null
    : `  ${dim(name.padEnd(7))}${cutMiddle(text.trim(), 1200).replaceAll("\n", `\n${" ".repeat(9)}`)}`;

export function view({ drafts }: Output<"cases list">): string {
  if (drafts.length === 0)
    return "No drafts wait. `ratchet cases draft <skill>` and `ratchet harvest <path>` make some.";
  return blocks(
    ...drafts.map(({ id, skill, set, origin, applies, why, input, files, checks, good, bad }) =>
      lines(
        `${bold(id)}  ${skill}, ${origin}${set === "heldout" ? ", held out" : ""}${applies ? "" : ", should not apply"}`,
        field("why", why),
        field("input", input),
        ...files.map(({ path, content }) => field("file", `${path}\n${content}`)),
        field("checks", checks.join("\n") || null),
        field("good", good),
        field("bad", bad),
      ),
    ),
    `${plural(drafts.length, "draft")}. Decide with \`ratchet cases accept <id…>\` and \`ratchet cases discard <id…>\`, or in \`ratchet review\`.`,
  );
}
