import type { Output } from "../../ops/catalogue.js";
import { bullets, lines, warn } from "../layout.js";

export function view({ skill, case: id, file, checks, redacted }: Output<"cases add">): string {
  return lines(
    `Wrote ${file}.`,
    bullets(checks),
    redacted && warn("What looked like a secret was replaced with [redacted]."),
    `Run it with \`ratchet eval ${skill} --cases ${id}\`.`,
  );
}
