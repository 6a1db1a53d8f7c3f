import { z } from "zod";
import { boundHash } from "../core/bindings.js";
import { recordsOf } from "../core/record.js";
import { RotationDetail } from "../core/studies.js";
import type { Case, CaseSet } from "../core/suite.js";
import { heldoutWear } from "../ledger/wear.js";
import type { Project } from "../project/project.js";
import { type SkillUnderTest, skillUnderTest } from "../project/under-test.js";
import { refuseOverlap } from "../suite/overlap.js";
import { RatchetError } from "../util/errors.js";
import { sha256 } from "../util/hash.js";
import { listed, plural } from "../util/text.js";
import { moveCases } from "./move-cases.js";
import { withCasesLock } from "./suite-change.js";

export const MovedCases = z.object({
  skill: z.string(),
  /** The ids of the cases that changed sets. */
  moved: z.array(z.string()),
  /** How many each set holds now. */
  cases: z.object({ regression: z.number(), heldout: z.number() }),
  written: z.array(z.string()),
  deleted: z.array(z.string()),
  notes: z.array(z.string()),
});
export type MovedCases = z.infer<typeof MovedCases>;

/** A number in [0, 1) that depends on a case's id and on nothing else. */
export const lotOf = ({ id }: Case): number => Number.parseInt(sha256(`heldout ${id}`).slice(0, 8), 16) / 2 ** 32;

/** Holds out the regression cases whose lot falls below `share`. One that was rotated is never held out again. */
export function split(project: Project, name: string, share: number): Promise<MovedCases> {
  return withCasesLock(project.root, async () => {
    const underTest = await skillUnderTest(project, project.skill(name));
    const { skill, suite } = underTest;
    const records = project.ledger.records();
    const rotated = recordsOf(records, "study")
      .filter((record) => record.kind === "rotation" && record.skill === skill.name)
      .flatMap((record) => RotationDetail.parse(project.ledger.open(record).detail).cases);
    const visible = suite.cases.filter((each) => each.set === "regression");
    const drawn = visible.filter((each) => lotOf(each) < share && !rotated.includes(each.id));
    const hidden = new Set([...suite.cases.filter((each) => each.set === "heldout"), ...drawn]);
    const twins = releaseTwins(suite.cases, hidden);
    const cases = drawn.filter((each) => hidden.has(each));
    if (cases.length > 0 && cases.length === visible.length) {
      throw new RatchetError(
        "refused",
        `That would hold out every regression case of ${skill.name}. Nothing was moved.`,
        {
          fix: "Add cases, or lower --share.",
        },
      );
    }
    const seen = recordsOf(records, "verdict").some(
      (record) => record.skill === skill.name && record.author === "improver",
    );
    return move(project, underTest, cases, "heldout", [
      twins.length > 0 && `Left in place, since the improver can see a case that asks the same: ${idsOf(twins)}.`,
      seen &&
        cases.length > 0 &&
        "An improver may have seen these cases already, so they say less than new ones would.",
      hidden.size === 0 && "No case's hash falls in the share. Add cases, or raise --share.",
    ]);
  });
}

/** Moves the held-out cases that have been consulted `gate.heldoutLimit` times into the regression suite. */
export function rotate(project: Project, name: string): Promise<MovedCases> {
  return withCasesLock(project.root, async () => {
    const underTest = await skillUnderTest(project, project.skill(name));
    const { skill, suite, bindings } = underTest;
    const limit = project.config.gate.heldoutLimit;
    const wear = heldoutWear(project.ledger.records());
    const wearOf = ({ hash }: Case): number => wear.get(boundHash(hash)) ?? 0;
    const heldout = suite.cases.filter((each) => each.set === "heldout");
    const hidden = new Set(heldout.filter((each) => wearOf(each) < limit));
    const twins = releaseTwins(suite.cases, hidden);
    const cases = heldout.filter((each) => !hidden.has(each));
    const most = heldout.reduce((highest, each) => Math.max(highest, wearOf(each)), 0);
    const moved = await move(project, underTest, cases, "regression", [
      twins.length > 0 && `Moved too, since a worn case asks the same: ${idsOf(twins)}.`,
      cases.length === 0 && heldout.length > 0 && `None is worn: the most consulted is at ${most} of ${limit}.`,
      hidden.size === 0 && `There is no held-out case now. Write new ones in heldout/${skill.name}/.`,
    ]);
    if (cases.length === 0) return moved;
    project.ledger.append({
      type: "study",
      kind: "rotation",
      run: null,
      skill: skill.name,
      mode: "manual",
      bindings,
      summary: `${plural(cases.length, "held-out case")} moved into the regression suite: ${idsOf(cases)}.`,
      consulted: [],
      detail: { cases: moved.moved },
    });
    return moved;
  });
}

const idsOf = (cases: Case[]): string => listed(cases.map(({ id }) => id));

/** Takes out of `hidden`, and gives, each case that the loader would refuse as a twin of a visible one. */
function releaseTwins(cases: Case[], hidden: Set<Case>): Case[] {
  try {
    // The line stands for the index, by which the error names its case.
    refuseOverlap(cases.map((each, line) => ({ ...each, line, set: hidden.has(each) ? "heldout" : "regression" })));
    return [];
  } catch (error) {
    const twin = error instanceof RatchetError ? cases[error.line ?? -1] : undefined;
    if (!twin || !hidden.delete(twin)) throw error;
    return [twin, ...releaseTwins(cases, hidden)];
  }
}

async function move(
  { root }: Project,
  { skill, suite }: SkillUnderTest,
  cases: Case[],
  to: CaseSet,
  notes: (string | false)[],
): Promise<MovedCases> {
  const files = cases.length > 0 ? await moveCases(root, skill, suite, cases, to) : { written: [], deleted: [] };
  const count = (set: CaseSet): number =>
    suite.cases.filter((each) => (cases.includes(each) ? to : each.set) === set).length;
  return {
    skill: skill.name,
    moved: cases.map(({ id }) => id),
    cases: { regression: count("regression"), heldout: count("heldout") },
    ...files,
    notes: notes.filter((note) => note !== false),
  };
}
