import type { Output } from "../../ops/catalogue.js";
import type { Probe } from "../../setup/doctor.js";
import { oneLine, plural } from "../../util/text.js";
import { bad, blocks, bold, dim, good, lines, nextStep, rowsOf, SCREEN, type Shown, table, warn } from "../layout.js";
import { findingLines } from "../parts/findings.js";

const STATUS = { error: bad("error"), warning: warn("warning"), ok: good("ok") };
/** The verdict, the findings' heading, the closing lines and the gaps between them. */
const FRAME = 7;
const LONGEST_MESSAGE = 600;

export function view({ ok, checks, findings, next }: Output<"doctor">, { all }: Shown): string {
  const parts = table(["part", "status", ""], rowsFor(checks, all ? Infinity : LONGEST_MESSAGE));
  const told = findingLines(findings, all ? Infinity : Math.max(1, SCREEN - FRAME - rowsOf([parts])));
  return blocks(
    ok ? "The set-up works." : bad("The set-up needs mending."),
    parts,
    told.length > 0 && lines(bold(`About the skills: ${plural(findings.length, "finding")}`), ...told),
    lines(!all && told.length > 0 && dim("`ratchet doctor --all` lists everything."), nextStep(next.command, next.why)),
  );
}

/** Errors come first, and a problem that several roles share is told once. */
function rowsFor(checks: Probe[], longest: number): string[][] {
  const order = Object.keys(STATUS);
  const sorted = checks.toSorted((a, b) => order.indexOf(a.status) - order.indexOf(b.status));
  return sorted.map(({ name, status, message }) => {
    const first = sorted.find((other) => other.message === message)?.name;
    return [name, STATUS[status], first === name ? oneLine(message, longest) : `as for ${first}`];
  });
}
