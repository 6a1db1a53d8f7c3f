import { recordText } from "../../core/record-text.js";
import type { Output } from "../../ops/catalogue.js";
import { short } from "../../util/hash.js";
import { oneLine } from "../../util/text.js";
import { dim, table } from "../layout.js";

export function view({ records }: Output<"log">): string {
  if (records.length === 0) return "The ledger is empty.";
  const rows = records.map((record) => [
    dim(record.at.slice(0, 16).replace("T", " ")),
    dim(short(record.hash)),
    record.type,
    oneLine(recordText(record), 200),
  ]);
  return table(["time (UTC)", "record", "type", ""], rows);
}
