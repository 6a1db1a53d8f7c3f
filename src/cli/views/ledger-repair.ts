import type { Output } from "../../ops/catalogue.js";
import { bad, bullets, findingLine, lines } from "../layout.js";

export function view({ ok, done, findings, record }: Output<"ledger repair">): string {
  return lines(
    record ? "Added a repair to the ledger, and committed it:" : ok && "The ledger is whole. Nothing was changed.",
    bullets(done),
    !ok && bad("This is for you to settle:"),
    ...findings.map(findingLine),
  );
}
