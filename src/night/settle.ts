import { isQueued } from "../core/candidate.js";
import { guardChange } from "../verdict/compare.js";
import { cellsOfLoss, firstToBlame } from "./blame.js";
import { type Climb, ideaOf, type Ruling, type Step } from "./climb.js";
import { casesIn, verdictOn } from "./verdict.js";

/** Proves and guards the stack once. If it fails, the change to blame is taken out. False if that could not be finished. */
export async function settle(climb: Climb): Promise<boolean> {
  const { stack } = climb;
  const top = stack.at(-1) as Step;
  const ruling = await verdictOn(climb, top);
  const { verdict, finding } = ruling;
  const lower = stack.slice(0, -1);
  const located = finding?.result.causes.some(({ kind }) => kind === "broke" || kind === "eroded");
  if (verdict === "regressed" && located) return blame(climb, ruling);

  for (const step of lower) {
    const { reasons = [] } = climb.rulings.get(step.candidate) ?? {};
    if (isQueued(verdict) || verdict === "inconclusive") climb.amend(step, { verdict, guardedIn: top.candidate });
    else {
      const inStack = `It was tested as a part of ${top.candidate}. ${ruling.reasons[0]}`;
      climb.amend(step, { verdict, reasons: [inStack, ...reasons], feedback: ruling.feedback });
    }
  }
  if (verdict === "inconclusive") return false;
  climb.stack = [];
  top.proved = isQueued(verdict);
  if (top.proved) climb.ready.push(...stack);
  return true;
}

async function blame(climb: Climb, ruling: Ruling): Promise<boolean> {
  const { stack, floor } = climb;
  const loss = ruling.finding as NonNullable<Ruling["finding"]>;
  const base = loss.comparison.base === floor.variant ? floor : climb.active;
  const blamed = await firstToBlame(stack.length, loss, async (length) => {
    const step = stack[length - 1] as Step;
    const comparison = climb.comparison(base, step, cellsOfLoss(loss));
    return { comparison, result: await climb.spending(step, () => guardChange(climb.source, climb.name, comparison)) };
  });
  // With no budget left to find it, the top's loss stands, and the rest waits for the next night.
  const step = stack[blamed?.at ?? stack.length - 1] as Step;
  const mended = climb.rulings.get(step.candidate)?.finding;
  if (blamed && step !== ruling.step) climb.rule(step, "regressed", blamed.loss);
  if (loss.result.causes[0]?.kind === "broke") climb.trades.set(step, mended ? casesIn(mended, "gain").length : 0);
  takeOut(climb, step);
  return blamed !== null;
}

/** Drops a step. What was proved below it stays, the rest below it is to be proved again, and what was above it gets a new look. */
export function takeOut(climb: Climb, step: Step): void {
  const all = [...climb.ready, ...climb.stack];
  const [below, above] = [all.slice(0, all.indexOf(step)), all.slice(all.indexOf(step) + 1)];
  const proved = below.findLastIndex((each) => each.proved) + 1;
  [climb.ready, climb.stack] = [below.slice(0, proved), below.slice(proved)];
  climb.ideas.unshift(...above.flatMap((each) => ideaOf(each)));
  for (const { candidate } of above) climb.rulings.delete(candidate);
  for (const offer of climb.offers.splice(0)) climb.amend(offer, { trade: undefined });
}
