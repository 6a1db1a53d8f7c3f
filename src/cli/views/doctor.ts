import type { operation } from "../../ops/doctor.js";
import type { OutputOf } from "../../ops/operation.js";
import { bad, blocks, bold, findingLine, good, lines, table, warn } from "../layout.js";

const STATUS = { ok: good("ok"), warning: warn("warning"), error: bad("error") };

export function view({ ok, checks, findings }: OutputOf<typeof operation>): string {
  // One of each kind, errors first: a library of skills repeats the same few findings.
  const kinds = [...new Map(findings.toReversed().map((finding) => [finding.code, finding])).values()].reverse();
  const shown = kinds.sort((a, b) => Number(b.level === "error") - Number(a.level === "error"));
  const more = findings.length - shown.length;
  return blocks(
    table(
      ["part", "status", ""],
      checks.map(({ name, status, message }) => [name, STATUS[status], message]),
    ),
    shown.length > 0 &&
      lines(
        bold("Standing"),
        ...shown.map(findingLine),
        more > 0 && `… and ${more} more like these; see ratchet verify`,
      ),
    ok
      ? `The set-up works.${findings.some(({ level }) => level === "error") ? " The errors under Standing stop only `ratchet verify`." : ""}`
      : bad("The set-up needs mending."),
  );
}
