import { armLabel, dollars, percent, score, spending, whole } from "../../core/format.js";
import type { Output } from "../../ops/catalogue.js";
import { short } from "../../util/hash.js";
import { listed } from "../../util/text.js";
import { blocks, bold, lines, section, table } from "../layout.js";

export function view(calibrated: Output<"calibrate">): string {
  const { skill, version, runs, noise, flaky, notes, spent } = calibrated;
  const cells = flaky.map((cell) => `${cell.case} (${armLabel(cell)}: ${score(cell)})`);
  return blocks(
    lines(
      `${bold(skill)} ${short(version)}`,
      `Run twice with no change, it passed ${runs.map(percent).join(" and ")}.`,
      noise !== null && `One run of every case varies by ${Math.round(noise * 100)} points (standard deviation).`,
      cells.length > 0 && `Flaky: ${listed(cells, 10)}.`,
    ),
    detectable(calibrated),
    section("Notes", notes),
    `Spent: ${spending(spent)}.`,
  );
}

function detectable({ gain, lossInOneCase, lossOverall, unchanged, simulations }: Output<"calibrate">): string {
  if (!unchanged) return "";
  const row = (name: string, found: Output<"calibrate">["gain"]): string[] =>
    found
      ? [name, `${Math.round(found.size * 100)} points`, whole(found.trials), dollars(found.usd)]
      : [name, "none", "", ""];
  return blocks(
    table(
      ["the gate can detect", "smallest", "trials", "cost"],
      [
        row("a gain on one case", gain),
        row("a loss on one case", lossInOneCase),
        row("a loss on every case", lossOverall),
      ],
    ),
    lines(
      `Each size was detected at least four times in five, in ${simulations} simulations of the gate at the measured rates.`,
      `A change that does nothing takes about ${unchanged.trialsToDrop} trials to drop and ${unchanged.trialsToGuard} to guard; ${percent(unchanged.falseAlarms)} of those guards saw a loss.`,
    ),
  );
}
