import type { OutputOf } from "../../ops/operation.js";
import type { operation } from "../../ops/receipt.js";
import { blocks, dim } from "../layout.js";
import { receiptText } from "../parts/receipt.js";

export function view(receipt: OutputOf<typeof operation>): string {
  return blocks(
    receiptText(receipt),
    dim("`ratchet receipt verify` reads the JSON form, which --out writes and --json prints."),
  );
}
