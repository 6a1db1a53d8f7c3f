import type { Output } from "../../ops/catalogue.js";
import { bad, blocks, findingLine, good, lines } from "../layout.js";
import { receiptText } from "../parts/receipt.js";

export function view({ ok, findings, caveat, receipt }: Output<"receipt verify">): string {
  const faults = lines(...findings.map(findingLine));
  if (!ok) return blocks(faults, bad("The receipt does not hold for this folder."));
  return blocks(
    `${good("The folder is the version that the receipt names.")} The receipt claims:`,
    receiptText(receipt),
    faults,
    caveat,
  );
}
