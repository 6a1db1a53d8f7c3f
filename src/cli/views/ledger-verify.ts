import { isAltered } from "../../ledger/verify.js";
import type { Output } from "../../ops/catalogue.js";
import { plural } from "../../util/text.js";
import { bad, findingLine, lines } from "../layout.js";

export function view({ ok, records, findings }: Output<"ledger verify">): string {
  const trouble = findings.some(isAltered)
    ? "The ledger is damaged: a file has been altered. No decision can be made until it is put back."
    : "Nothing has been altered, but the ledger is not whole. `ratchet ledger repair` mends what git left behind.";
  return lines(...findings.map(findingLine), ok ? `The ledger is whole: ${plural(records, "record")}.` : bad(trouble));
}
