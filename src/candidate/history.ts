import { type Bindings, boundHash, type Moved, movedBindings } from "../core/bindings.js";
import { type Candidate, CandidateFacts, isQueued } from "../core/candidate.js";
import type { LedgerRecord } from "../core/record.js";

type VerdictRecord = LedgerRecord<"verdict">;
type Joint = LedgerRecord<"joint">;
type Decision = LedgerRecord<"adopt" | "reject" | "rollback">;

const DECIDED = { adopt: "adopted", reject: "rejected", rollback: "rolled-back" } as const;

/** What the records say of each candidate. It reads nothing else, so it is the same in every clone. */
export class History {
  /** Each candidate's latest verdict, in the order in which the candidates appeared. */
  readonly verdicts = new Map<string, VerdictRecord>();
  readonly decisions = new Map<string, Decision>();
  readonly #replacements = new Map<string, string>();
  readonly #joints = new Map<string, Joint[]>();

  constructor(records: readonly LedgerRecord[]) {
    for (const record of records) {
      if (record.type === "verdict") {
        this.verdicts.set(record.candidate, record);
        // A candidate is tested again because a binding moved, and its joint guards were taken under the old ones.
        this.#joints.delete(record.candidate);
        if (record.replaces) this.#replacements.set(record.replaces, record.candidate);
      } else if (record.type === "joint") {
        for (const { id } of record.candidates) this.#joints.set(id, [...this.jointsOf(id), record]);
      } else if (record.type === "adopt" || record.type === "reject" || record.type === "rollback") {
        for (const id of record.candidates) this.decisions.set(id, record);
      }
    }
  }

  /** The joint guards since the candidate's latest verdict. */
  jointsOf(id: string): Joint[] {
    return this.#joints.get(id) ?? [];
  }

  /** The candidate that stands for this one now, after any retests that rebased it. */
  successor(verdict: VerdictRecord): VerdictRecord {
    const next = this.verdicts.get(this.#replacements.get(verdict.candidate) ?? "");
    return next ? this.successor(next) : verdict;
  }

  /** The candidate and its ancestors, oldest first. */
  stack(verdict: VerdictRecord): VerdictRecord[] {
    const parent = verdict.parent ? this.verdicts.get(verdict.parent) : undefined;
    return [...(parent ? this.stack(parent) : []), verdict];
  }

  /** The part of the stack that adopting this candidate would add to the active version. */
  pending(verdict: VerdictRecord, active: string): VerdictRecord[] {
    const stack = this.stack(verdict);
    const start = stack.findLastIndex((each) => each.base === active);
    return start < 0 ? [] : stack.slice(start);
  }

  /** What has changed since a verdict. `now` is null when the skill no longer exists. */
  moved(verdict: VerdictRecord, now: Bindings | null): Moved[] {
    if (!now) return [{ binding: "skill", message: "The skill no longer exists, or cannot be loaded." }];
    const pending = this.pending(verdict, now.skill);
    // Adopting a prefix of the stack moves the skill to a version that this verdict was built on.
    const skill = pending.length > 0 ? now.skill : verdict.base;
    const moved = movedBindings({ ...verdict.bindings, skill }, now, (neighbour, version) =>
      this.#wasGuardedWith(verdict, neighbour, version),
    );
    for (const ancestor of pending.slice(0, -1)) {
      const decision = this.decisions.get(ancestor.candidate);
      const stands = isQueued(ancestor.verdict) && !this.#replacements.has(ancestor.candidate);
      const state = decision && decision.type !== "adopt" ? DECIDED[decision.type] : stands ? null : "dropped";
      if (state) moved.push({ binding: "skill", message: `It builds on ${ancestor.candidate}, which was ${state}.` });
    }
    return moved;
  }

  /** Whether a verdict's state depends on the files as they are now. */
  isWaiting(verdict: VerdictRecord): boolean {
    const { candidate } = verdict;
    const open = isQueued(verdict.verdict) || verdict.trade !== undefined;
    return open && !this.decisions.has(candidate) && !this.#replacements.has(candidate);
  }

  candidate(verdict: VerdictRecord, now: Bindings | null, owners: string[]): Candidate {
    const decision = this.decisions.get(verdict.candidate);
    const waiting = this.isWaiting(verdict);
    const moved = waiting ? this.moved(verdict, now) : [];
    const current = verdict.trade ? "offered" : "queued";
    const open = waiting ? (moved.length > 0 ? "stale" : current) : "dropped";
    const conflicts = this.jointsOf(verdict.candidate)
      .filter((joint) => joint.verdict === "regressed")
      .map((joint) => {
        const others = joint.candidates
          .filter(({ id }) => id !== verdict.candidate)
          .map(({ id, skill }) => `${id} (${skill})`);
        return `It conflicts with ${others.join(", ")}. ${joint.reasons.join(" ")}`;
      });
    const replacement = this.#replacements.get(verdict.candidate);
    return {
      id: verdict.candidate,
      ...CandidateFacts.parse(verdict),
      notes: [...verdict.notes, ...conflicts, ...(replacement ? [`A retest replaced it with ${replacement}.`] : [])],
      state: decision ? DECIDED[decision.type] : open,
      moved,
      owners,
      at: verdict.at,
    };
  }

  /**
   * Stacks are guarded level by level, so not every mix of levels is run. A mix counts if the neighbour's version was
   * guarded with some level of this stack, one guard held both changes, and no level of the two stacks conflicted.
   */
  #wasGuardedWith(verdict: VerdictRecord, neighbour: string, version: string): boolean {
    const isIt = (other: Pick<VerdictRecord, "skill" | "version"> | undefined): boolean =>
      other?.skill === neighbour && boundHash(other.version ?? "") === version;
    const heldWithIt = (joint: Joint): boolean => joint.verdict === "held" && joint.candidates.some(isIt);
    if (this.jointsOf(verdict.candidate).some(heldWithIt)) return true;

    const stackOf = (id: string): VerdictRecord[] => {
      const top = this.verdicts.get(id);
      return top ? this.stack(top) : [];
    };
    const withOwnChange = [...this.#joints].flatMap(([id, joints]) => (stackOf(id).includes(verdict) ? joints : []));
    const all = [...withOwnChange, ...this.stack(verdict).flatMap(({ candidate }) => this.jointsOf(candidate))];
    return (
      all.some(heldWithIt) &&
      withOwnChange.some(
        (joint) => joint.verdict === "held" && joint.candidates.some(({ id }) => stackOf(id).some(isIt)),
      ) &&
      !all.some((joint) => joint.verdict === "regressed" && joint.candidates.some(({ skill }) => skill === neighbour))
    );
  }
}
