import { z } from "zod";
import { boundHash, Moved, movedBindings } from "../core/bindings.js";
import { CellName } from "../core/evidence.js";
import { armLabel, score } from "../core/format.js";
import { rate, size } from "../gate/count.js";
import type { Project } from "../project/project.js";
import { type Cell, cellsOf, gradedCases, type SkillUnderTest, skillsUnderTest } from "../project/under-test.js";
import { fill } from "../run/measure.js";
import type { Recorder } from "../run/recorder.js";
import { drive, type Source } from "../run/source.js";
import { Variant } from "../run/variant.js";
import { RatchetError } from "../util/errors.js";
import { listed } from "../util/text.js";
import { confirmDrops } from "./drop.js";
import { firstError } from "./errors.js";
import { countIn, type Reference, referenceFor } from "./reference.js";

const Score = z.object({ passed: z.number(), failed: z.number() });

export const Canary = z.object({
  name: z.string(),
  version: z.string(),
  mode: z.literal("canary"),
  verdict: z.enum(["held", "regressed", "inconclusive"]),
  reasons: z.array(z.string()),
  reference: z.object({ source: z.enum(["adoption", "measurement"]), record: z.string(), at: z.string() }).nullable(),
  /** The bindings that differ from the reference's. */
  moved: z.array(Moved),
  cells: z.array(CellName.extend({ before: Score, now: Score, mark: z.enum(["dropped", "retried"]).nullable() })),
});
type Canary = z.infer<typeof Canary>;

export interface Cohort {
  underTest: SkillUnderTest;
  reference: Reference | null;
  /** The tagged cells that the reference covers, which are the ones that run. */
  cells: Cell[];
  /** The tagged cases that it does not. */
  uncovered: string[];
}

export async function cohortsOf(project: Project, names: string[], tag: string): Promise<Cohort[]> {
  const untagged = (underTest: string): RatchetError =>
    new RatchetError("input", `${underTest} tagged "${tag}" that can pass or fail.`, {
      fix: `Add \`tags: [${tag}]\` to the cases that must always hold, or name another tag with --tag.`,
    });
  const cohorts = (await skillsUnderTest(project, names)).flatMap((underTest): Cohort[] => {
    const cases = gradedCases(project, underTest.suite).filter((each) => each.tags.includes(tag));
    if (cases.length === 0 && names.length > 0) throw untagged(`${underTest.skill.name} has no case`);
    if (cases.length === 0) return [];
    const tagged = cellsOf(underTest, ["alone", "together"], cases);
    const reference = referenceFor(project, underTest.skill.name, tagged);
    const cells = tagged.filter((cell) => reference && size(countIn(reference, cell)) > 0);
    const uncovered = cases.filter((each) => !cells.some((cell) => cell.case === each)).map((each) => each.id);
    return [{ underTest, reference, cells, uncovered }];
  });
  if (cohorts.length === 0) throw untagged("No skill has a case");
  return cohorts;
}

/** Runs the cohort, and tries each suspected drop again. */
export async function runCanary(
  run: Source & Recorder,
  { underTest, reference, cells, uncovered }: Cohort,
): Promise<Canary> {
  const { name, version } = underTest.skill;
  const facts = { name, version, mode: "canary" as const };
  if (!reference) {
    const reasons = [
      `There is no evidence on its cohort to compare with, so nothing was run. Run \`ratchet eval ${name}\` first.`,
    ];
    return { ...facts, verdict: "inconclusive", reasons, reference: null, moved: [], cells: [] };
  }
  const variant = new Variant();
  await fill(run, name, variant, cells, { phase: "canary" });
  await fill(run, name, variant, cells, { again: true, phase: "retry" });
  const counts = cells.map((cell) => ({ before: countIn(reference, cell), now: variant.count(cell) }));
  const drops = await drive(run, name, confirmDrops(counts), (index) => ({ variant, cell: cells[index] as Cell }));

  const rows = cells.map((cell, index): Canary["cells"][number] => ({
    ...cell.name,
    before: countIn(reference, cell),
    now: variant.count(cell),
    mark: drops.dropped.includes(index) ? "dropped" : drops.retried.includes(index) ? "retried" : null,
  }));
  const moves = (some: Canary["cells"]): string =>
    listed(some.map((row) => `${row.case} (${armLabel(row)}: ${score(row.before)} to ${score(row.now)})`));
  const dropped = rows.filter((row) => row.mark === "dropped");
  const fall = ({ before, now }: Canary["cells"][number]): number => rate(before) - rate(now);
  const worst = rows.filter((row) => size(row.now) > 0 && fall(row) > 0).sort((a, b) => fall(b) - fall(a));
  const doubtful = rows.filter((_row, index) => drops.doubtful.includes(index));
  const unmeasured = [...new Set(rows.filter((row) => size(row.now) === 0).map((row) => row.case))];
  const regressed = dropped.length > 0 || drops.eroded;
  const unsettled = doubtful.length + unmeasured.length > 0 || run.stopped !== null;
  const verdict = regressed ? "regressed" : unsettled ? "inconclusive" : "held";

  const bindings = run.bound(underTest.bindings);
  const moved = movedBindings(reference.bindings, bindings);
  const error = firstError(variant, cells).join();
  const reasons = [
    verdict === "held" && "No drop was found.",
    dropped.length > 0 && `Fresh trials confirmed a drop on ${moves(dropped)}.`,
    drops.eroded && `Fresh trials confirmed a drop over the cohort as a whole, most of all on ${moves(worst)}.`,
    regressed && blame(moved),
    !regressed && run.stopped && "The run was stopped before the canary had finished.",
    !regressed && doubtful.length > 0 && `Too few trials, then or now, to confirm a drop on ${moves(doubtful)}.`,
    unmeasured.length > 0 && `No trial was graded on ${listed(unmeasured)}. ${error}`.trim(),
    uncovered.length > 0 && `Not run, since the ${reference.source} did not cover them: ${listed(uncovered)}.`,
  ].filter((reason) => typeof reason === "string");
  const { source, record, at } = reference;
  const canary: Canary = { ...facts, verdict, reasons, reference: { source, record, at }, moved, cells: rows };

  const heldout = cells.filter((cell) => cell.name.set === "heldout" && reference.bindings.skill !== version);
  if (rows.some((row) => size(row.now) > 0)) {
    run.study("canary", name, {
      mode: "canary",
      bindings,
      summary: `${verdict}. ${reasons.join(" ")}`,
      consulted: [...new Set(heldout.map((cell) => boundHash(cell.case.hash)))],
      detail: canary,
    });
  }
  return canary;
}

function blame(moved: Moved[]): string {
  if (moved.length === 0) {
    return "No binding has changed, so the cause lies outside them: the model behind its name, or a service that the tools use.";
  }
  return `Changed since then: ${[...new Set(moved.map(({ binding }) => binding))].join(", ")}.`;
}
