import { z } from "zod";
import { type Kind, mixOf } from "../cases/invent.js";
import { criteriaOf } from "../core/grade.js";
import type { Skill } from "../core/skill.js";
import { type Case, emptySuite, MODEL_WRITTEN, type Suite } from "../core/suite.js";
import { FailedCriterion, failedCriteria, gatingChecks, judgedSuite } from "../project/criteria.js";
import type { Project } from "../project/project.js";
import { plural } from "../util/text.js";

/** These say how the agent went about it, and nothing of what it produced. */
const ON_CONDUCT = ["skill-used", "finished", "max-tool-calls"];
const STAY_OUT_CASES = 2;
/** With fewer, a night has next to nothing to guard. */
const FEWEST_CASES = 4;

export const Readiness = z.object({
  name: z.string(),
  /** Whether a night can work on it. It may still miss something. */
  ready: z.boolean(),
  /** `gating`: the skill applies, and a check on what the agent produced decides the case. */
  cases: z.object({
    all: z.number(),
    gating: z.number(),
    shouldNotApply: z.number(),
    heldout: z.number(),
    modelWritten: z.number(),
  }),
  /** The checks of the gating cases. */
  checks: z.object({ scripted: z.number(), judged: z.number(), modelWritten: z.number() }),
  failedCriteria: z.array(FailedCriterion),
  missing: z.array(z.string()),
});
export type Readiness = z.infer<typeof Readiness>;

/** With its criteria marked. */
export async function suiteOf(project: Project, skill: Skill): Promise<Suite> {
  return judgedSuite(project, (await project.suite(skill)) ?? emptySuite(skill));
}

export function gatesOnWork(project: Project, suite: Suite, item: Case): boolean {
  return item.applies && gatingChecks(project, suite, item).some(({ kind }) => !ON_CONDUCT.includes(kind));
}

/** The new cases that would bring a suite with so many of each sort up to `wanted`. */
export function shortfall(
  { gating, shouldNotApply }: { gating: number; shouldNotApply: number },
  wanted: number,
): Kind[] {
  const applying = mixOf(2 * wanted).filter((kind) => kind !== "near-miss");
  const stayOut = Math.max(0, Math.min(wanted, STAY_OUT_CASES) - shouldNotApply);
  return [...applying.slice(0, Math.max(0, wanted - gating)), ...Array<Kind>(stayOut).fill("near-miss")];
}

export function readinessOf(project: Project, suite: Suite, wanted: number): Readiness {
  const count = (test: (item: Case) => boolean): number => suite.cases.filter(test).length;
  const gating = suite.cases.filter((item) => gatesOnWork(project, suite, item));
  const checks = gating.flatMap((item) => gatingChecks(project, suite, item));
  const judged = criteriaOf({ checks }).length;
  const cases = {
    all: suite.cases.length,
    gating: gating.length,
    shouldNotApply: count(({ applies }) => !applies),
    heldout: count(({ set }) => set === "heldout"),
    modelWritten: count(({ tags }) => tags.includes(MODEL_WRITTEN)),
  };
  const unprobed = count((item) => criteriaOf(item).some(({ probe }) => probe === "pending"));
  const unheard = suite.settings.judgeGates && project.config.judge ? 0 : count((item) => criteriaOf(item).length > 0);
  const unchecked = count(({ applies, checks }) => applies && checks.length === 0);
  const isVisible = gating.some(({ set }) => set === "regression");
  const missing = [
    gating.length < wanted && `${wanted - gating.length} more cases that check the agent's work`,
    gating.length > 0 && !isVisible && "a case that the improver may see",
    cases.shouldNotApply === 0 && "a case that the skill should stay out of",
    cases.heldout === 0 && "held-out cases",
    unchecked > 0 && `checks for ${plural(unchecked, "case")} with none`,
    unprobed > 0 && `the judge's probes of ${plural(unprobed, "case")}`,
    unheard > 0 && `a judge that gates, for the prose of ${plural(unheard, "case")}`,
  ].filter((each) => each !== false);
  return {
    name: suite.skill,
    ready: gating.length >= Math.min(wanted, FEWEST_CASES) && isVisible && unprobed === 0,
    cases,
    checks: { scripted: checks.length - judged, judged, modelWritten: checks.filter(({ by }) => by).length },
    failedCriteria: failedCriteria(project, suite),
    missing,
  };
}
