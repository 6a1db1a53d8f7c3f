import { z } from "zod";
import { Evidence } from "../core/evidence.js";
import { judgeShare } from "../core/format.js";
import type { Skill } from "../core/skill.js";
import { check } from "../gate/check.js";
import type { GuardResult } from "../gate/types.js";
import { countChecks } from "../project/criteria.js";
import type { Cell } from "../project/under-test.js";
import type { Run } from "../run/run.js";
import { Variant } from "../run/variant.js";
import { listed, plural } from "../util/text.js";
import { type Comparison, compare, consulted } from "../verdict/compare.js";
import { evidenceOf, limitsOf } from "../verdict/evidence.js";
import { reasonsOf } from "../verdict/reasons.js";
import { affordable } from "../verdict/trial-limit.js";
import { isRun, MergeBaseSide, outOfReach, type Planned } from "./check-plan.js";

export const CheckedSkill = z.object({
  name: z.string(),
  path: z.string(),
  change: z.enum(["edited", "new", "deleted", "moved"]),
  /** `no-gain`: no loss was found. A check looks for no gain. */
  verdict: z.enum(["no-gain", "regressed", "inconclusive", "invalid"]),
  passed: z.boolean(),
  reasons: z.array(z.string()),
  /** Things that a reviewer should look at, such as cases that the change deletes. */
  notes: z.array(z.string()),
  /** What the verdict does not show. */
  limits: z.array(z.string()),
  trials: z.number(),
  evidence: Evidence.nullable(),
});
export type CheckedSkill = z.infer<typeof CheckedSkill>;

/** The entry of a change on which no trial runs. */
export function unrunEntry({ change, before, after, notes, excuse }: Planned): CheckedSkill {
  const skill = (after ?? before) as Skill;
  const entry = (verdict: CheckedSkill["verdict"], reason: string): CheckedSkill => ({
    name: skill.name,
    path: skill.path,
    change,
    verdict,
    passed: verdict === "no-gain",
    reasons: [reason],
    notes,
    limits: [],
    trials: 0,
    evidence: null,
  });
  if (!after) return entry("no-gain", "It was deleted, so nothing was run. Whatever relied on it is not tested.");
  if (!after.valid) {
    const cause = after.findings.find(({ level }) => level === "error");
    return entry("invalid", `It cannot be used. ${cause?.file ?? after.path}: ${cause?.message ?? ""}`.trim());
  }
  if (change === "moved")
    return entry("no-gain", `It moved from ${before?.path} with the same bytes, so nothing was run.`);
  return entry(excuse ? "no-gain" : "inconclusive", untested(after, excuse));
}

function untested({ name }: Skill, excuse: string | null): string {
  const owed = `Add cases in suites/${name}/, or give a reason under \`standing.waivers\` in ratchet.yaml.`;
  return `No case of its own could pass or fail, so the change is untested. ${excuse ?? owed}`;
}

/** Looks for a loss in one changed skill, within its share of the budget. */
export async function checkSkill(run: Run, planned: Planned, all: Planned[]): Promise<CheckedSkill> {
  const { baseline, before, maxTrials } = planned;
  if (!baseline) return unrunEntry(planned);
  const { skill, bindings } = baseline.underTest;
  const base = before?.valid ? { ...before, name: skill.name } : { ...skill, description: "", version: "absent" };
  const over = (cells: Cell[]): Comparison => ({
    changed: [[base, skill]],
    cells,
    base: new MergeBaseSide(all),
    candidate: new Variant(),
  });
  const share = maxTrials / all.reduce((sum, each) => sum + each.maxTrials, 0);
  const allowed = affordable(run, skill.name, planned.cells, share);
  const apart = await compare(run, skill.name, over(planned.cells), (input) =>
    outOfReach(input, Math.min(maxTrials, allowed()) / 2),
  );
  const cells = planned.cells.filter((_cell, index) => !apart.includes(index));
  const comparison = over(cells);
  const screening = run.spent(skill.name).trials;
  const result = await compare(run, skill.name, comparison, (input) =>
    check({
      ...input,
      cells: input.cells.map((cell) => ({ ...cell, onlyIfLoaded: false })),
      // Read before each batch, as the cost of a trial becomes known.
      get maxTrials() {
        return Math.min(maxTrials, allowed()) - screening;
      },
    }),
  );

  const { trials } = run.spent(skill.name);
  const evidence = { ...evidenceOf(result, comparison, baseline.own), checks: countChecks(run.project, cells) };
  const graded = Boolean(evidence.after.alone ?? evidence.after.together);
  const verdict = result.verdict !== "held" ? result.verdict : graded || planned.excuse ? "no-gain" : "inconclusive";
  const guarded = new Set(all.flatMap((each) => each.cells.map((cell) => cell.name.skill)));
  const cramped = allowed() < maxTrials && allowed() - trials < 2 * cells.length;
  const entry: CheckedSkill = {
    ...unrunEntry(planned),
    verdict,
    passed: verdict === "no-gain",
    reasons: [
      ...(result.verdict === "held"
        ? heldReasons({ ...planned, cells }, graded, trials)
        : reasonsOf(result, comparison)),
      ...sharedBlame(result, cells, skill, all),
      ...(cramped && verdict !== "regressed" ? [smallBudget(result, maxTrials)] : []),
    ],
    limits: [
      ...(graded
        ? [judgeShare(evidence.checks), ...limitsOf(evidence, baseline, comparison, guarded, await run.roles.sandbox())]
        : []),
      ...(apart.length > 0
        ? [
            `${plural(apart.length, "case")} of co-deployed skills never loaded this skill, and did not run on the change.`,
          ]
        : []),
    ],
    trials,
    evidence,
  };
  if (trials > 0) {
    run.study("check", skill.name, {
      bindings: run.bound(bindings),
      summary: `${verdict}. ${entry.reasons[0]}`,
      consulted: consulted(comparison),
      detail: { base: before?.version ?? null, ...entry },
    });
  }
  return entry;
}

function heldReasons({ before, after, cells, excuse }: Planned, graded: boolean, trials: number): string[] {
  const skill = after as Skill;
  const cases = new Set(cells.map((cell) => cell.case));
  const theirs = new Set(cells.filter((cell) => cell.name.skill !== skill.name).map((cell) => cell.case)).size;
  const ofNeighbours = theirs > 0 ? `, ${theirs} of them from co-deployed skills` : "";
  return [
    ...(graded ? [] : [untested(skill, excuse)]),
    `No loss was found in ${plural(trials, "trial")} of ${plural(cases.size, "case")}${ofNeighbours}.`,
    ...(before?.valid ? [] : ["It has no usable earlier version, so it was compared with not having it."]),
  ];
}

function sharedBlame({ verdict, causes }: GuardResult, ran: Cell[], skill: Skill, all: Planned[]): string[] {
  const broken = causes.flatMap((cause) => (cause.kind === "broke" ? cause.cells : []));
  const cells = ran.filter((_cell, index) => broken.length === 0 || broken.includes(index));
  const others = all.filter((other) => other.after !== skill && isRun(other)).map(({ after }) => after?.name ?? "");
  const present = others.filter((name) => cells.some((cell) => cell.members.some((each) => each.name === name)));
  const alone = broken.length > 0 && cells.some((cell) => cell.name.arm === "alone");
  return verdict === "regressed" && present.length > 0 && !alone
    ? [`The cause may be the change to ${listed(present)}, which ran beside it.`]
    : [];
}

function smallBudget({ missable }: GuardResult, maxTrials: number): string {
  const missed = missable
    ? `It could have missed a loss of up to ${Math.round(missable.oneCase * 100)} points on one case, or ${Math.round(missable.overall * 100)} across all.`
    : "It could have missed a loss of any size.";
  return `The budget was short of the ${maxTrials} trials that a full check may use. ${missed}`;
}
