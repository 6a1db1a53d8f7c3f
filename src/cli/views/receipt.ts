import type { Output } from "../../ops/catalogue.js";
import { blocks, dim } from "../layout.js";
import { receiptText } from "../parts/receipt.js";

export function view(receipt: Output<"receipt">): string {
  return blocks(
    receiptText(receipt),
    dim("`ratchet receipt verify` reads the JSON form, which --out writes and --json prints."),
  );
}
