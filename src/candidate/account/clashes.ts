import { type LedgerRecord, recordsOf } from "../../core/record.js";
import type { History } from "../history.js";
import type { Clash } from "./types.js";

type Joint = LedgerRecord<"joint">;
type VerdictRecord = LedgerRecord<"verdict">;

/**
 * The conflicts that involve a candidate's stack, above it or below. One is settled when a party is rejected, rolled
 * back or dropped, or when the parties later pass a test together. A retest alone settles nothing.
 */
export function clashesOf(records: readonly LedgerRecord[], history: History, verdict: VerdictRecord): Clash[] {
  const partiesOf = ({ candidates }: Joint): VerdictRecord[] =>
    candidates.flatMap(({ id }) => history.verdicts.get(id) ?? []).map((party) => history.successor(party));
  const adoption = ({ candidate }: VerdictRecord): LedgerRecord | undefined => {
    const decision = history.decisions.get(candidate);
    return decision?.type === "adopt" ? decision : undefined;
  };
  const isAtOrBelow = (lower: VerdictRecord, upper: VerdictRecord): boolean =>
    history.stack(upper).some(({ candidate }) => candidate === lower.candidate);
  const joints = recordsOf(records, "joint");
  const heldSince = (joint: Joint, parties: VerdictRecord[]): boolean =>
    joints
      .slice(joints.indexOf(joint) + 1)
      .filter((later) => later.verdict === "held")
      .map(partiesOf)
      .some((held) => parties.every(({ candidate }) => held.some((each) => each.candidate === candidate)));
  // A verdict that came after the others were adopted was reached beside them.
  const passedBeside = (one: VerdictRecord, parties: VerdictRecord[]): boolean =>
    parties.every((other) => other === one || (adoption(other)?.at ?? one.at) < one.at);

  const clashes = new Map<string, Clash>();
  for (const joint of joints.filter((each) => each.verdict === "regressed")) {
    const parties = partiesOf(joint);
    const own = parties.find((party) => isAtOrBelow(party, verdict) || isAtOrBelow(verdict, party));
    const others = parties.filter((party) => party !== own);
    if (!own || others.length === 0) continue;
    const settled =
      parties.some((party) => !history.isWaiting(party) && !adoption(party)) ||
      parties.some((party) => passedBeside(party, parties)) ||
      heldSince(joint, parties) ||
      heldSince(joint, [verdict, ...others]);
    if (settled) continue;
    clashes.set(others.map(({ skill }) => skill).join(), {
      own: own.candidate,
      others: others.map((party) => ({ id: party.candidate, skill: party.skill, adopted: Boolean(adoption(party)) })),
      reasons: joint.reasons,
    });
  }
  return [...clashes.values()];
}
