import { isQueued } from "../core/candidate.js";
import { mayBeGivenUp } from "../gate/decide.js";
import { gateCells } from "../verdict/compare.js";
import { cellsOfLoss } from "./blame.js";
import { type Climb, ideaOf, type Ruling, type Step } from "./climb.js";
import { type Author, lookAt, stepFor } from "./search.js";
import { verdictOn } from "./verdict.js";

/** Each costs a proof and a guard. */
const MOST_JUDGED = 3;
const UNTESTED = "It mends more than it breaks, and waits for the budget to test it as a trade.";

/** Stacks what is left of the trades on the queued version, as long as each addition is worth the owner's time. */
export async function offer(climb: Climb, author: Author | null, affordable: () => boolean): Promise<void> {
  const trades = [...climb.trades].sort(([, a], [, b]) => b - a).map(([step]) => step);
  climb.trades.clear();
  let judged = 0;
  for (const trade of climb.source.config.gate.offerTrades && climb.stack.length === 0 ? trades : []) {
    const known = climb.rulings.get(trade.candidate);
    const base = climb.offers.at(-1) ?? climb.floor;
    const stands = trade.base === base && base === climb.floor && known?.proof !== undefined;
    if (!stands && (judged >= MOST_JUDGED || isForbidden(climb, known))) continue;
    if (!stands && (climb.source.stopped || !affordable())) {
      // As a dropped change it would be barred on this base, and the owner would never hear of it.
      if (known?.tentative && trade === trades[0] && trade.base === base)
        climb.amend(trade, { verdict: "inconclusive", reasons: [UNTESTED, ...known.reasons] });
      continue;
    }
    const step = trade.base === base ? trade : author && (await restacked(climb, author, trade));
    if (!step) continue;
    judged += Number(!stands);
    const ruling = stands ? known : await verdictOn(climb, step);
    if (ruling.trade) climb.offers.push(step);
    else if (isQueued(ruling.verdict) && base === climb.floor) {
      // What looked like a loss was chance, or another change has since made up for it.
      step.proved = true;
      climb.ready.push(step);
    } else if (isQueued(ruling.verdict)) climb.amend(step, { verdict: "no-gain", reasons: ["It builds on a trade."] });
  }
  // A trade stands only on the version that it was judged against.
  for (const { step, trade } of climb.rulings.values()) {
    if (trade && !climb.offers.includes(step)) climb.amend(step, { trade: undefined });
  }
}

function isForbidden({ source }: Climb, ruling?: Ruling): boolean {
  if (!ruling?.finding?.result.causes.some(({ kind }) => kind === "broke")) return false;
  const lost = { ...ruling.finding.comparison, cells: cellsOfLoss(ruling.finding) };
  return !gateCells(source, lost).every(mayBeGivenUp);
}

/** The same change on the present top, if it still gains there. */
async function restacked(climb: Climb, author: Author, trade: Step): Promise<Step | null> {
  const [idea] = ideaOf(trade);
  const step = idea && (await stepFor(climb, author, climb.offers.at(-1) ?? climb.floor, idea));
  if (!step || step.draft.vetting.problems.length > 0) return null;
  const { kind } = await lookAt(climb, step);
  if (kind === "trade" || kind === "clean") {
    climb.supersede(step);
    return step;
  }
  climb.rulings.delete(step.candidate);
  return null;
}
