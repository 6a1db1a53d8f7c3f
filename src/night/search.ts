import type { Proposal } from "../core/proposal.js";
import { type Look, look, lookForLoss, screen } from "../gate/look.js";
import type { Cause } from "../gate/types.js";
import type { Vetting } from "../improver/rules.js";
import { isNeverLoaded, triggersOf } from "../run/summary.js";
import { plural } from "../util/text.js";
import type { Version } from "../verdict/baseline.js";
import { compare } from "../verdict/compare.js";
import { type Climb, type End, type Idea, ideaOf, type Ruling, type Step } from "./climb.js";

/** Where a night's changes come from. */
export interface Author {
  /** Alternatives for the climb's head. `repair` is a trade that it should try to mend. A string says why there are none. */
  propose(climb: Climb, repair?: Ruling): Promise<Proposal[] | string | End>;
  vet(climb: Climb, base: Version, proposal: Proposal): Promise<Vetting>;
}

/** Null if the budget covers another attempt and then the proof and the guards. Otherwise, why it does not. */
export type Room = (climb: Climb) => End | null;

const VERDICTS = {
  clean: "inconclusive",
  halted: "inconclusive",
  trade: "regressed",
  worse: "regressed",
  "no-gain": "no-gain",
} as const;

/** Stacks changes that look clean on the regression cases, until nothing fails or the attempts or the budget end. */
export async function search(climb: Climb, author: Author, room: Room): Promise<void> {
  const { source } = climb;
  const { attempts } = source.config.budget;
  let repair: Ruling | undefined;
  let unusable = "";
  while (climb.failing.length > 0 && !source.stopped) {
    const short = climb.end ? null : room(climb);
    if (short) [climb.end, climb.ideas] = [short, []];
    if (climb.ideas.length > 0) {
      // Changes that waited in the queue may build on each other, so they keep their order.
      const some = climb.ideas.splice(0, climb.ideas[0]?.replaces ? 1 : climb.ideas.length);
      repair = (await race(climb, author, room, some)) ?? repair;
      continue;
    }
    if (climb.attempts >= attempts) {
      climb.end ??= { kind: "attempts", reason: `All ${plural(attempts, "attempt")} were used. ${unusable}`.trim() };
    }
    if (climb.end) return;
    climb.attempts++;
    const reply = await author.propose(climb, repair?.step.base === climb.head ? repair : undefined);
    unusable = typeof reply === "string" ? reply : "";
    const ideas = Array.isArray(reply) ? reply.map((proposal) => ({ proposal })) : [];
    const trade = await race(climb, author, room, ideas);
    if (typeof reply === "object" && "kind" in reply) climb.end = reply;
    // A trade goes back once. Its repair has had its chance.
    repair = repair ? undefined : trade;
  }
}

/** Tries each idea on the failing cases, and the best ones on the rest until one is clean. Answers with the best trade, if none is. */
async function race(climb: Climb, author: Author, room: Room, ideas: Idea[]): Promise<Ruling | undefined> {
  const field: { step: Step; seen: Look }[] = [];
  for (const idea of ideas) {
    const step = await stepFor(climb, author, climb.head, idea);
    if (field.some((other) => other.step.skill.version === step.skill.version)) continue;
    if (step.draft.vetting.problems.length === 0) field.push({ step, seen: await lookAt(climb, step, screen) });
    else if (!idea.spare) announce(climb, climb.rule(step, "invalid", null));
    if (field.at(-1)?.seen.halt) break;
  }

  let trade: Ruling | undefined;
  const { head } = climb;
  for (const { step, seen: screened } of field.sort((a, b) => b.seen.gain - a.seen.gain)) {
    const hopeful = screened.kind !== "no-gain" && screened.kind !== "halted";
    // It may mend something else, so it gets a look on top of the winner, but never with the money for a trade's proof.
    if ((climb.head !== head || (trade && room(climb))) && screened.kind !== "no-gain") {
      climb.rulings.delete(step.candidate);
      climb.ideas.push(...ideaOf(step, true));
      continue;
    }
    const seen = hopeful ? await lookAt(climb, step) : screened;
    const ruling = climb.rulings.get(step.candidate) as Ruling;
    if (seen.kind === "clean" || seen.kind === "trade") climb.supersede(step);
    if (seen.kind === "clean") climb.stack.push(step);
    else announce(climb, ruling);
    if (seen.kind === "trade") climb.trades.set(step, seen.gain);
    if (seen.kind === "trade") trade ??= ruling;
    if (!seen.halt) continue;
    climb.end ??= { kind: seen.halt.kind === "budget" ? "budget" : "outage", reason: ruling.reasons.join(" ") };
    climb.ideas = [];
  }
  if (climb.head === head) return trade;
  // A repair is written for the head, so the trade is looked at there first.
  if (trade && !climb.end) climb.ideas.unshift(...ideaOf(trade.step, true));
  return undefined;
}

export async function stepFor(climb: Climb, author: Author, base: Version, idea: Idea): Promise<Step> {
  const { proposal } = idea;
  const vetting = await author.vet(climb, base, proposal);
  const replaces = vetting.problems.length === 0 ? idea.replaces : undefined;
  return climb.stepOf(base, { author: "improver", why: proposal.why, proposal, vetting, replaces });
}

/** Compares a step with its base on the regression cases, and rules on it for the time being. */
export async function lookAt(climb: Climb, step: Step, procedure = look): Promise<Look> {
  const comparison = climb.comparison(step.base, step, climb.visible);
  const run = (how: typeof look) => climb.spending(step, () => compare(climb.source, climb.name, comparison, how));
  const first = await run(procedure);
  // No change to the instructions can help a skill that never loads, so loading is a step, though it mends no case.
  const { base, candidate, cells } = comparison;
  const loads = first.kind === "no-gain" && isNeverLoaded(base, cells) && Boolean(triggersOf(candidate, cells)?.recall);
  const seen = loads ? await run(lookForLoss) : first;
  const causes: Cause[] = [
    ...(seen.broke.length > 0 ? [{ kind: "broke" as const, cells: seen.broke }] : []),
    seen.mended.length > 0 ? { kind: "gain", cells: seen.mended } : { kind: loads ? "loads" : "spread" },
  ];
  const result = {
    causes: seen.halt ? [seen.halt] : seen.kind === "no-gain" ? [{ kind: "screened-out" as const }] : causes,
    steady: seen.steady,
  };
  climb.rule(step, VERDICTS[seen.kind], { result, comparison }, { tentative: true });
  return seen;
}

function announce({ source, name }: Climb, ruling: Ruling): void {
  const { step, verdict, reasons } = ruling;
  ruling.announced = true;
  source.emit({ type: "verdict", skill: name, id: step.candidate, verdict, reasons });
}
