import type { operation } from "../../ops/doctor.js";
import type { OutputOf } from "../../ops/operation.js";
import { bad, blocks, bold, findingLine, good, lines, table, warn } from "../layout.js";

const STATUS = { ok: good("ok"), warning: warn("warning"), error: bad("error") };
const FINDINGS_SHOWN = 12;

export function view({ ok, checks, findings }: OutputOf<typeof operation>): string {
  const shown = findings
    .toSorted((a, b) => Number(b.level === "error") - Number(a.level === "error"))
    .slice(0, FINDINGS_SHOWN);
  const more = findings.length - shown.length;
  return blocks(
    table(
      ["part", "status", ""],
      checks.map(({ name, status, message }) => [name, STATUS[status], message]),
    ),
    shown.length > 0 &&
      lines(bold("Standing"), ...shown.map(findingLine), more > 0 && `… and ${more} more; see ratchet verify`),
    ok ? "The set-up works." : bad("The set-up needs mending."),
  );
}
