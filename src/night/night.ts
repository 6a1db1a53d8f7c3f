// A night: survey, search freely, prove once, guard once, offer what is left.
import { isQueued } from "../core/candidate.js";
import type { Source } from "../run/source.js";
import { conflictReasons } from "../verdict/conflict-reasons.js";
import type { Climb, Step } from "./climb.js";
import { type Entry, guardLibrary, type LibraryVerdict, type Neighbour } from "./library.js";
import { offer } from "./offer.js";
import { type Author, lookAt, type Room, search } from "./search.js";
import { settle, takeOut } from "./settle.js";
import { confirmFailures } from "./survey.js";

/** What bounds a night. With no author, only the changes that it is given are tested. */
export interface Means {
  author: Author | null;
  room: Room;
  /** Whether the budget covers one more proof and guard. */
  affordsProof: (climb: Climb) => boolean;
}

/** One skill's part of the night, after its survey. `carried` are the steps that earlier nights left unfinished or stale. */
export async function ascend(climb: Climb, { author, room, affordsProof }: Means, carried: Step[] = []): Promise<void> {
  if (!(await carryOn(climb, carried))) return;
  for (;;) {
    if (author) await search(climb, author, room);
    if (climb.stack.length === 0) break;
    if (waitsForItsFix(climb) || !(await settle(climb))) return;
  }
  if (author) await confirmFailures(climb);
  await offer(climb, author, () => affordsProof(climb));
}

/** A stack that only makes the skill load would be dropped as no gain. If the search was cut short, it goes on next time. */
function waitsForItsFix({ stack, rulings, end, source }: Climb): boolean {
  const onlyLoads = ({ candidate }: Step) => rulings.get(candidate)?.finding?.result.causes[0]?.kind === "loads";
  return stack.every(onlyLoads) && (end?.kind === "budget" || end?.kind === "outage" || source.stopped !== null);
}

/** Each part that had a proof of its own goes on from there before anything is stacked on it. False if one stays open. */
async function carryOn(climb: Climb, steps: Step[]): Promise<boolean> {
  for (const step of steps) {
    if (step.base !== climb.head) break;
    const last = step.draft.proof || step.draft.author !== "improver";
    if (!last) {
      const { kind, gain } = await lookAt(climb, step);
      if (kind === "trade") climb.trades.set(step, gain);
      if (kind === "halted") return false;
      if (kind !== "clean") break;
    }
    climb.stack.push(step);
    if (last && !(await settle(climb))) return false;
  }
  return true;
}

/** Whether tonight has added to a climb's queue, or has tested it again. */
export const hasNews = ({ ready, rulings }: Climb): boolean => ready.some(({ candidate }) => rulings.has(candidate));

/** Guards the library with every climb's stack, mends the stacks that harm it, and then does the same for the offers. */
export async function guardAll(
  source: Source,
  neighbours: Neighbour[],
  climbs: Climb[],
  means: Means,
): Promise<LibraryVerdict[]> {
  const guard = async (stepsOf: (climb: Climb) => Step[]): Promise<LibraryVerdict> => {
    const entries = climbs.map((climb): Entry => ({ active: climb.active.skill, steps: stepsOf(climb) }));
    return guardLibrary(
      source,
      neighbours,
      entries.filter(({ steps }) => steps.length > 0),
    );
  };
  const climbOf = ({ active }: Entry): Climb => climbs.find(({ name }) => name === active.name) as Climb;

  let queue = await guard(({ ready }) => ready);
  while (queue.harmful.length > 0) {
    for (const harm of queue.harmful) {
      await condemn(climbOf(harm.entry), harm);
      takeOut(climbOf(harm.entry), harm.step);
      await ascend(climbOf(harm.entry), means);
    }
    queue = await guard(({ ready }) => ready);
  }
  for (const [entry, { reasons }] of queue.waiting) {
    const climb = climbOf(entry);
    postpone(climb, [...climb.ready, ...climb.offers.splice(0)], reasons);
  }

  const offers = await guard(({ offers }) => offers);
  for (const harm of offers.harmful) {
    const climb = climbOf(harm.entry);
    for (const above of climb.offers.splice(climb.offers.indexOf(harm.step))) climb.amend(above, { trade: undefined });
    await condemn(climb, harm);
    postpone(climb, climb.offers.splice(0), ["It waits to be guarded without the change above it."]);
  }
  for (const [entry, { reasons }] of offers.waiting) postpone(climbOf(entry), climbOf(entry).offers.splice(0), reasons);

  for (const climb of climbs) markParts(climb);
  return [queue, offers];
}

/** An author may force in a change that gains nothing, so they are told if it harms another skill. */
export async function guardUnqueued(climb: Climb, neighbours: Neighbour[], step: Step): Promise<LibraryVerdict> {
  const verdict = await guardLibrary(climb.source, neighbours, [{ active: climb.active.skill, steps: [step] }]);
  for (const harm of verdict.harmful) await condemn(climb, harm);
  return verdict;
}

async function condemn(climb: Climb, { step, loss }: LibraryVerdict["harmful"][number]): Promise<void> {
  const { finding = null, proof } = climb.rulings.get(step.candidate) ?? {};
  const ruling = climb.rule(step, "regressed", loss, { proof, harm: loss });
  ruling.reasons.push(...(await conflictReasons(climb.source, loss.result, loss.comparison)));
  ruling.finding = finding;
}

/** Nothing is queued without the library's guard. Its proof stands, and the next night goes on from there. */
export function postpone(climb: Climb, steps: Step[], reasons: string[]): void {
  for (const step of steps) {
    const ruling = climb.rulings.get(step.candidate);
    if (ruling)
      climb.amend(step, { verdict: "inconclusive", trade: undefined, reasons: [...reasons, ...ruling.reasons] });
  }
  climb.ready = climb.ready.filter((step) => !steps.includes(step) || !climb.rulings.has(step.candidate));
}

/** Only the top of a stack has been guarded beside the other skills by itself. */
function markParts(climb: Climb): void {
  const alone = climb.baseline.underTest.deployments.length === 0;
  for (const steps of [climb.ready, climb.offers]) {
    for (const step of steps.slice(0, -1)) {
      const ruling = climb.rulings.get(step.candidate);
      if (!ruling || (alone && (step.proved || !isQueued(ruling.verdict)))) continue;
      climb.amend(step, { guardedIn: steps.at(-1)?.candidate });
    }
  }
}
