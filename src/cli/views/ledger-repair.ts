import type { operation } from "../../ops/ledger-repair.js";
import type { OutputOf } from "../../ops/operation.js";
import { bad, bullets, findingLine, lines } from "../layout.js";

export function view({ ok, done, findings, record }: OutputOf<typeof operation>): string {
  return lines(
    record ? "Added a repair to the ledger, and committed it:" : ok && "The ledger is whole. Nothing was changed.",
    bullets(done),
    !ok && bad("This is for you to settle:"),
    ...findings.map(findingLine),
  );
}
