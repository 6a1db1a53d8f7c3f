import type { Proposal } from "../core/proposal.js";
import { type Look, look, screen } from "../gate/look.js";
import type { Cause } from "../gate/types.js";
import type { Vetting } from "../improver/rules.js";
import { plural } from "../util/text.js";
import type { Version } from "../verdict/baseline.js";
import { compare } from "../verdict/compare.js";
import type { Climb, End, Ruling, Step } from "./climb.js";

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
      await race(climb, author, room, climb.ideas.splice(0), { quietly: true });
      continue;
    }
    if (climb.attempts >= attempts) {
      climb.end ??= { kind: "attempts", reason: `All ${plural(attempts, "attempt")} were used. ${unusable}`.trim() };
    }
    if (climb.end) return;
    climb.attempts++;
    const reply = await author.propose(climb, repair?.step.base === climb.head ? repair : undefined);
    unusable = typeof reply === "string" ? reply : "";
    const trade = Array.isArray(reply) ? await race(climb, author, room, reply) : undefined;
    if (typeof reply === "object" && "kind" in reply) climb.end = reply;
    // A trade goes back once. Its repair has had its chance.
    repair = repair ? undefined : trade;
  }
}

/** Tries each proposal on the failing cases, and the best ones on the rest until one is clean. Answers with the best trade, if none is. */
async function race(
  climb: Climb,
  author: Author,
  room: Room,
  proposals: Proposal[],
  { quietly = false } = {},
): Promise<Ruling | undefined> {
  const field: { step: Step; seen: Look }[] = [];
  for (const proposal of proposals) {
    const step = await stepFor(climb, author, climb.head, proposal);
    if (field.some((other) => other.step.skill.version === step.skill.version)) continue;
    if (step.draft.vetting.problems.length === 0) field.push({ step, seen: await lookAt(climb, step, screen) });
    else if (!quietly) announce(climb, climb.rule(step, "invalid", null));
    if (field.at(-1)?.seen.halt) break;
  }

  let trade: Ruling | undefined;
  const { head } = climb;
  for (const { step, seen: screened } of field.sort((a, b) => b.seen.gain - a.seen.gain)) {
    const hopeful = screened.kind !== "no-gain" && screened.kind !== "halted";
    // It may mend something else, so it gets a look on top of the winner, but never with the money for a trade's proof.
    if ((climb.head !== head || (trade && room(climb))) && screened.kind !== "no-gain") {
      climb.rulings.delete(step.candidate);
      if (step.draft.proposal) climb.ideas.push(step.draft.proposal);
      continue;
    }
    const seen = hopeful ? await lookAt(climb, step) : screened;
    const ruling = climb.rulings.get(step.candidate) as Ruling;
    if (seen.kind === "clean") climb.stack.push(step);
    else announce(climb, ruling);
    if (seen.kind === "trade") climb.trades.set(step, seen.gain);
    if (seen.kind === "trade") trade ??= ruling;
    if (!seen.halt) continue;
    climb.end ??= { kind: seen.halt.kind === "budget" ? "budget" : "outage", reason: ruling.reasons.join(" ") };
    climb.ideas = [];
  }
  return climb.head === head ? trade : undefined;
}

export async function stepFor(climb: Climb, author: Author, base: Version, proposal: Proposal): Promise<Step> {
  const vetting = await author.vet(climb, base, proposal);
  return climb.stepOf(base, { author: "improver", why: proposal.why, proposal, vetting });
}

/** Compares a step with its base on the regression cases, and rules on it for the time being. */
export async function lookAt(climb: Climb, step: Step, procedure = look): Promise<Look> {
  const comparison = climb.comparison(step.base, step, climb.visible);
  const seen = await climb.spending(step, () => compare(climb.source, climb.name, comparison, procedure));
  const causes: Cause[] = [
    ...(seen.broke.length > 0 ? [{ kind: "broke" as const, cells: seen.broke }] : []),
    seen.mended.length > 0 ? { kind: "gain", cells: seen.mended } : { kind: "spread" },
  ];
  const result = {
    causes: seen.halt ? [seen.halt] : seen.kind === "no-gain" ? [{ kind: "screened-out" as const }] : causes,
    steady: seen.steady,
  };
  climb.rule(step, VERDICTS[seen.kind], { result, comparison });
  return seen;
}

function announce({ source, name }: Climb, ruling: Ruling): void {
  const { step, verdict, reasons } = ruling;
  ruling.announced = true;
  source.emit({ type: "verdict", skill: name, id: step.candidate, verdict, reasons });
}
