import { type Bindings, boundHash, type Moved, movedBindings } from "../core/bindings.js";
import { type Candidate, CandidateFacts } from "../core/candidate.js";
import { changeIn } from "../core/change.js";
import type { Finding } from "../core/finding.js";
import type { LedgerRecord, VerdictRecord } from "../core/record.js";
import { type Active, type Adoption, type Decision, isOpen, type Refusal, Rulings } from "./rulings.js";

type Joint = LedgerRecord<"joint">;

const DECIDED = { adopt: "adopted", reject: "rejected", rollback: "rolled-back" } as const;

/** A change that is in a skill although an owner turned it down, as when git merges two branches that decided apart. */
export interface Clash {
  verdict: VerdictRecord;
  refusal: Refusal;
  message: string;
  fix: string;
}

export function clashFindings({ clashes }: History): Finding[] {
  return clashes.map(({ message, fix }) => ({ level: "error", code: "decision-clash", message, fix }));
}

/** There is no adoption if the change came in by git alone. */
function clashOf(verdict: VerdictRecord, refusal: Refusal, adoption?: Adoption): Clash {
  const { skill, candidate } = verdict;
  const said = ({ by, type, reason }: Decision): string => `${by} ${DECIDED[type].replace("-", " ")} ("${reason}")`;
  const decided = [adoption ?? [], refusal].flat().map(said).join(" and ");
  const first = adoption ? "" : "`ratchet ledger repair`, then ";
  return {
    verdict,
    refusal,
    message: `Decisions clash: ${skill} holds the change of ${candidate}, which ${decided}.`,
    fix: `To take it out, run ${first}\`ratchet rollback ${skill} --reason <why>\`. To keep it, run \`ratchet ledger repair --keep ${candidate} --reason <why>\`.`,
  };
}

/** What the records and the active skills' versions say of each candidate. It is the same in every clone. */
export class History {
  /** Each candidate's latest verdict, in the order in which the candidates appeared. */
  readonly verdicts = new Map<string, VerdictRecord>();
  /** The decision that holds for each candidate, which may have been made of another with the same change. */
  readonly decisions = new Map<string, Decision>();
  readonly rulings: Rulings;
  readonly clashes: Clash[] = [];
  /** Candidates that the active skill holds with no record of an adoption, oldest first. */
  readonly unrecorded = new Set<VerdictRecord>();
  readonly #replacements = new Map<string, string>();
  /** For a version that was queued twice, the candidate that stands for both. */
  readonly #twins = new Map<string, string>();
  readonly #joints = new Map<string, Joint[]>();
  /** The losses of candidates together that no later guard has cleared. */
  #conflicts: Joint[] = [];

  /** Without `skills`, states follow the records alone, and no rename is seen. */
  constructor(records: readonly LedgerRecord[], skills?: readonly Active[]) {
    for (const record of records) {
      if (record.type === "verdict") {
        this.verdicts.set(record.candidate, record);
        // A candidate is tested again because a binding moved, and its joint guards were taken under the old ones.
        this.#joints.delete(record.candidate);
        if (record.replaces) this.#replacements.set(record.replaces, record.candidate);
      } else if (record.type === "joint") this.#addJoint(record);
      else if (record.type === "adopt" || record.type === "reject" || record.type === "rollback") {
        for (const id of record.candidates) this.decisions.set(id, record);
      }
    }
    const active = skills ? new Map(skills.map(({ name, version }) => [name, version] as const).reverse()) : null;
    this.rulings = new Rulings(records, this.verdicts, active);
    this.#followChanges(active);

    const newest = new Map<string, string>();
    const waiting = [...this.verdicts.values()].filter((verdict) => this.isWaiting(verdict));
    for (const { skill, version, candidate } of waiting.sort((a, b) => Date.parse(b.at) - Date.parse(a.at))) {
      const twin = newest.get(`${skill} ${version}`);
      if (twin) this.#twins.set(candidate, twin);
      else newest.set(`${skill} ${version}`, candidate);
    }
  }

  /**
   * The owner's rejection or rollback of this version, or of the change in this patch on any base, also from another
   * clone or under an earlier name of the skill.
   */
  rejection(skill: string, version: string, patch = ""): Refusal | undefined {
    return this.rulings.against({ skill, version, change: changeIn(patch) });
  }

  /** The unsettled conflicts of a candidate, and of the ancestors that would be adopted with it. */
  conflictsOf(verdict: VerdictRecord): Joint[] {
    if (this.#conflicts.length === 0 || this.#isDecided(verdict)) return [];
    const own = this.stack(verdict).map(({ candidate }) => candidate);
    const stillCounts = ({ id, version }: Joint["candidates"][number]): boolean => {
      const now = this.verdicts.get(id);
      const decision = this.decisions.get(id);
      if (now?.version !== version || this.#replacements.has(id)) return false;
      // A verdict from after the other's adoption was taken beside it.
      return !decision || (decision.type === "adopt" && decision.at > verdict.at);
    };
    return this.#conflicts.filter(
      ({ candidates }) => candidates.some(({ id }) => own.includes(id)) && candidates.every(stillCounts),
    );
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
      const stands = isOpen(ancestor) && !this.#replacements.has(ancestor.candidate);
      const state = decision && decision.type !== "adopt" ? DECIDED[decision.type] : stands ? null : "dropped";
      if (state) moved.push({ binding: "skill", message: `It builds on ${ancestor.candidate}, which was ${state}.` });
    }
    return moved;
  }

  /** Whether it is an adoption that the skill's bytes have taken back. */
  isReverted(decision: Decision): boolean {
    return decision.type === "adopt" && this.rulings.reverted.has(decision);
  }

  /** Whether a verdict's state depends on the files as they are now. */
  isWaiting(verdict: VerdictRecord): boolean {
    const { candidate } = verdict;
    return (
      isOpen(verdict) && !this.#isDecided(verdict) && !this.#replacements.has(candidate) && !this.#twins.has(candidate)
    );
  }

  candidate(verdict: VerdictRecord, now: Bindings | null, owners: string[]): Candidate {
    const decision = this.decisions.get(verdict.candidate);
    const waiting = this.isWaiting(verdict);
    const moved = waiting ? this.moved(verdict, now) : [];
    const current = verdict.trade ? "offered" : "queued";
    const open = waiting ? (moved.length > 0 ? "stale" : current) : "dropped";
    const decided = decision && (this.isReverted(decision) ? "rolled-back" : DECIDED[decision.type]);
    const conflicts = this.conflictsOf(verdict).map(({ candidates, reasons }) => {
      const others = candidates
        .filter(({ skill }) => skill !== verdict.skill)
        .map(({ id, skill }) => `${id} (${skill})`);
      return `It conflicts with ${others.join(", ")}. ${reasons.join(" ")}`;
    });
    return {
      id: verdict.candidate,
      ...CandidateFacts.parse(verdict),
      notes: [...verdict.notes, ...conflicts, ...this.notesOn(verdict)],
      state: this.unrecorded.has(verdict) ? "adopted" : (decided ?? open),
      moved,
      owners,
      at: verdict.at,
    };
  }

  #addJoint(joint: Joint): void {
    for (const { id } of joint.candidates) this.#joints.set(id, [...this.jointsOf(id), joint]);
    if (joint.verdict === "inconclusive") return;
    const ids = new Set(joint.candidates.map(({ id }) => id));
    const isOvertaken = ({ candidates }: Joint): boolean =>
      candidates.every(({ id }) => ids.has(id)) && (joint.verdict === "held" || candidates.length === ids.size);
    this.#conflicts = this.#conflicts.filter((earlier) => !isOvertaken(earlier));
    if (joint.verdict === "regressed") this.#conflicts.push(joint);
  }

  /** A decision belongs to the change, and where the records and the skill's bytes disagree, the bytes are right. */
  #followChanges(active: Map<string, string> | null): void {
    const { rulings } = this;
    const stepOf = ({ skill, base, version }: VerdictRecord): string => `${skill} ${base} ${version}`;
    const adopted = new Map<string, Adoption>();
    for (const record of rulings.adoptions.filter((each) => !rulings.reverted.has(each))) {
      for (const verdict of record.candidates.flatMap((id) => this.verdicts.get(id) ?? []))
        adopted.set(stepOf(verdict), record);
    }
    const all = [...this.verdicts.values()].filter((each) => isOpen(each) || this.decisions.has(each.candidate));
    const live = new Set<VerdictRecord>();
    for (const top of all.filter((each) => isOpen(each) && each.version === active?.get(each.skill))) {
      const adoption = rulings.standing(top.skill).findLast(({ version }) => version === top.version);
      if (adoption) adopted.set(stepOf(top), adoption);
      else for (const step of this.stack(top)) live.add(step);
    }
    for (const verdict of all) {
      const adoption = adopted.get(stepOf(verdict));
      const refusal = rulings.against(verdict);
      const decision = adoption ?? refusal;
      if (decision) this.decisions.set(verdict.candidate, decision);
      if (!adoption && live.has(verdict)) this.unrecorded.add(verdict);
      if (!refusal || this.clashes.some((each) => each.refusal === refusal)) continue;
      if (adoption ? !rulings.knew(refusal, adoption) : live.has(verdict))
        this.clashes.push(clashOf(verdict, refusal, adoption));
    }
  }

  /** What has become of a candidate that its state does not say. */
  notesOn(verdict: VerdictRecord): string[] {
    const { candidate, skill } = verdict;
    const decision = this.decisions.get(candidate);
    const clash = this.clashes.find((each) => each.verdict.skill === skill && each.verdict.version === verdict.version);
    return [
      clash && `${clash.message} ${clash.fix}`,
      this.#replacements.has(candidate) && `A retest replaced it with ${this.#replacements.get(candidate)}.`,
      this.#twins.has(candidate) && `It is the same version as ${this.#twins.get(candidate)}, which stands for both.`,
      decision?.candidates.includes(candidate) === false &&
        `It is the change that was decided as ${decision.candidates.join(", ")}.`,
      decision &&
        this.isReverted(decision) &&
        "It was adopted, but these files have the skill as it was before: git reverted the adoption, or has not brought it here yet.",
      !clash &&
        this.unrecorded.has(verdict) &&
        "It came into the skill with no decision on record. `ratchet ledger repair` records one.",
    ].filter((note) => typeof note === "string");
  }

  #isDecided(verdict: VerdictRecord): boolean {
    return this.decisions.has(verdict.candidate) || this.unrecorded.has(verdict);
  }

  /**
   * Stacks are guarded level by level, so not every mix of levels is run. A mix counts if the neighbour's version was
   * guarded with some level of this stack, one guard held both changes, and no level of the two stacks conflicted.
   */
  #wasGuardedWith(verdict: VerdictRecord, neighbour: string, version: string): boolean {
    const isIt = (other: Pick<VerdictRecord, "skill" | "version"> | undefined): boolean =>
      other?.skill === neighbour && boundHash(other.version ?? "") === version;
    const own = this.stack(verdict).map(({ candidate }) => candidate);
    const stackOf = (id: string): VerdictRecord[] => {
      const top = this.verdicts.get(id);
      return top ? this.stack(top) : [];
    };
    const heldWithIt = (joint: Joint): boolean => joint.verdict === "held" && joint.candidates.some(isIt);
    if (this.jointsOf(verdict.candidate).some(heldWithIt)) return true;

    const withOwnChange = [...this.#joints].flatMap(([id, joints]) => (stackOf(id).includes(verdict) ? joints : []));
    const all = [...withOwnChange, ...own.flatMap((id) => this.jointsOf(id))];
    const conflicts = [
      ...all,
      ...this.#conflicts.filter(({ candidates }) => candidates.some(({ id }) => own.includes(id))),
    ];
    if (
      conflicts.some(
        (joint) => joint.verdict === "regressed" && joint.candidates.some(({ skill }) => skill === neighbour),
      )
    )
      return false;
    const beside = Object.entries(verdict.guardedWith ?? {}).find(([name]) => name === neighbour)?.[1] ?? [];
    return (
      beside.some((each) => boundHash(each) === version) ||
      (all.some(heldWithIt) &&
        withOwnChange.some(
          (joint) => joint.verdict === "held" && joint.candidates.some(({ id }) => stackOf(id).some(isIt)),
        ))
    );
  }
}
