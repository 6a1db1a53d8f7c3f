import type { operation } from "../../ops/ledger-verify.js";
import type { OutputOf } from "../../ops/operation.js";
import { plural } from "../../util/text.js";
import { bad, findingLine, lines } from "../layout.js";

export function view({ ok, records, findings }: OutputOf<typeof operation>): string {
  return lines(
    ...findings.map(findingLine),
    ok ? `The ledger is whole: ${plural(records, "record")}.` : bad("The ledger is damaged."),
  );
}
