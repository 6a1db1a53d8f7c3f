import { isQueued } from "../core/candidate.js";
import { type LedgerRecord, recordsOf, type VerdictRecord } from "../core/record.js";
import type { Skill } from "../core/skill.js";

export type Adoption = LedgerRecord<"adopt">;
export type Refusal = LedgerRecord<"reject" | "rollback">;
export type Decision = Adoption | Refusal;
export type Active = Pick<Skill, "name" | "version">;

/** A version of a skill, and the change that made it, as `changeIn` names it. */
export type Change = Pick<VerdictRecord, "skill" | "version" | "change">;

interface Refused {
  record: Refusal;
  /** The skills that shipped beside the one that it speaks of. */
  beside: object;
}

export const isOpen = (verdict: VerdictRecord): boolean => isQueued(verdict.verdict) || verdict.trade !== undefined;

/** What owners have decided of changes, whichever candidate, clone or name of the skill carried them. */
export class Rulings {
  /** The adoptions that no rollback takes back, oldest first. */
  adoptions: Adoption[] = [];
  /** Those of them whose skill went back to the version before, as after a `git revert`. */
  readonly reverted = new Set<Adoption>();
  /** By version and by change. */
  readonly #refusals = new Map<string, Refused[]>();
  readonly #records: readonly LedgerRecord[];
  readonly #active: Map<string, string> | null;

  constructor(
    records: readonly LedgerRecord[],
    verdicts: Map<string, VerdictRecord>,
    active: Map<string, string> | null,
  ) {
    this.#records = records;
    this.#active = active;
    const overruled = new Set(recordsOf(records, "repair").flatMap((record) => record.overrules));
    for (const record of records) {
      if (record.type !== "adopt" && record.type !== "reject" && record.type !== "rollback") continue;
      const known = record.candidates.flatMap((id) => verdicts.get(id) ?? []);
      const changes = [...known, ...((record.type === "reject" && record.rejects) || [])];
      for (const key of new Set(changes.flatMap(keysOf))) {
        const earlier = this.#refusals.get(key) ?? [];
        if (record.type === "adopt") {
          const kept = earlier.filter((each) => !this.#overrules(record, each));
          this.#refusals.set(key, kept);
        } else if (!overruled.has(record.hash)) {
          this.#refusals.set(key, [...earlier, { record, beside: known[0]?.bindings.neighbours ?? {} }]);
        }
      }
      if (record.type === "adopt") this.adoptions.push(record);
      // Two clones can each adopt one version, and one rollback takes both back.
      if (record.type === "rollback") this.adoptions = this.adoptions.filter((each) => !isUndoneBy(record, each));
    }
    this.#findReverted();
  }

  /** A skill's adoptions that are still in force, oldest first. */
  standing(skill: string): Adoption[] {
    return this.adoptions.filter((record) => record.skill === skill && !this.reverted.has(record));
  }

  /** The latest rejection or rollback of this version or this change that nobody has overruled. */
  against(change: Change): Refusal | undefined {
    return this.allAgainst(change).at(-1);
  }

  allAgainst(change: Change): Refusal[] {
    return keysOf(change)
      .flatMap((key) => this.#refusals.get(key) ?? [])
      .filter((each) => this.#isOf(each, change.skill))
      .map((each) => each.record);
  }

  /** Whether one record's writer had the other. `ifLost` is the answer where records between them may be missing. */
  knew(later: LedgerRecord, earlier: LedgerRecord, ifLost = false): boolean {
    const known = new Set(later.parents);
    for (const record of this.#records.toReversed()) {
      if (!known.delete(record.hash)) continue;
      if (record === earlier) return true;
      for (const parent of record.parents) known.add(parent);
    }
    return ifLost && known.size > 0;
  }

  /** An owner who adopts in sight of a refusal overrules it. A merge that was recorded afterwards does not. */
  #overrules(adoption: Adoption, refused: Refused): boolean {
    return (
      !adoption.commit && this.#isOf(refused, adoption.skill) && this.knew(adoption, refused.record, adoption.forced)
    );
  }

  /** Another name counts as an earlier one if it is gone, and the two never shipped side by side. */
  #isOf({ record, beside }: Refused, skill: string): boolean {
    return record.skill === skill || (this.#active?.has(record.skill) === false && !Object.hasOwn(beside, skill));
  }

  #findReverted(): void {
    const noted = new Set(this.#records.flatMap((record) => ("reverted" in record && record.reverted) || []));
    for (const record of this.adoptions) if (noted.has(record.hash)) this.reverted.add(record);
    for (const skill of new Set(this.adoptions.map((record) => record.skill))) {
      const own = this.standing(skill);
      const active = this.#active?.get(skill);
      const last = own.findLastIndex((record) => record.version === active);
      const first = own.findIndex((record, index) => index > last && record.baseline === active);
      if (first >= 0) for (const record of own.slice(first)) this.reverted.add(record);
    }
  }
}

function isUndoneBy(rollback: LedgerRecord<"rollback">, { skill, baseline, version }: Adoption): boolean {
  return skill === rollback.skill && version === rollback.baseline && baseline === rollback.version;
}

function keysOf({ version, change }: Omit<Change, "skill">): string[] {
  return [version ?? [], change ?? []].flat();
}
