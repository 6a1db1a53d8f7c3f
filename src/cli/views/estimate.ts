import { dollars, whole } from "../../core/format.js";
import type { Estimate, Range } from "../../run/estimate.js";
import { listed, plural } from "../../util/text.js";
import { blocks, lines, table, warn } from "../layout.js";

export function view(estimate: Estimate): string {
  return estimate.likely ? night(estimate, estimate.likely) : range(estimate);
}

function night(estimate: Estimate, likely: NonNullable<Estimate["likely"]>): string {
  const { budget, covers = [], waits = [], blocked = [], basis } = estimate;
  const cost = likely.usd === null ? "its price is not known" : `about ${dollars(likely.usd)}`;
  return blocks(
    lines(
      `Likely: ${plural(likely.calls, "call")}, ${cost}.`,
      `The cap: ${plural(budget.calls, "call")}, ${dollars(budget.usd)} or ${plural(budget.minutes, "minute")}, whichever comes first.`,
    ),
    lines(
      covers.length > 0 && `The budget covers: ${listed(covers, 20)}.`,
      waits.length > 0 && warn(`Likely to need a later night, or a larger budget: ${listed(waits, 20)}.`),
      blocked.length > 0 && warn(`Not ready to be tested: ${listed(blocked, 20)}. Run \`ratchet prepare\`.`),
      covers.length + waits.length + blocked.length === 0 && "No skill needs work.",
    ),
    `An estimate from ${basis}. No model was called.`,
  );
}

function range({ trials, calls, usd, budget, fits, basis }: Estimate): string {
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
