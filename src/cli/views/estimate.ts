import { dollars, whole } from "../../core/format.js";
import type { Estimate, Range } from "../../run/estimate.js";
import { blocks, lines, table, warn } from "../layout.js";

export function view({ trials, calls, usd, budget, fits, basis }: Estimate): string {
  const row = (name: string, range: Range | null, show: (value: number) => string, bound = ""): string[] =>
    range
      ? [name, show(range.least), show(range.most), bound]
      : [name, "unknown", "unknown", "needs a price in ratchet.yaml"];
  return blocks(
    table(
      ["", "at least", "up to about", "budget"],
      [
        row("trials", trials, whole),
        row("calls", calls, whole, whole(budget.calls)),
        row("cost", usd, dollars, dollars(budget.usd)),
      ],
    ),
    lines(`An estimate from ${basis}. No model was called.`, !fits && warn("The budget does not cover the least.")),
  );
}
