import { draftQuestions } from "../cases/draft.js";
import { type Calls, drafterRole, estimateCalls } from "../cases/drafter.js";
import { importFiles } from "../cases/import.js";
import { aboutSkill } from "../cases/proof.js";
import type { Role } from "../core/config.js";
import { dollars, whole } from "../core/format.js";
import { criteriaOf } from "../core/grade.js";
import type { Skill } from "../core/skill.js";
import { PROBE_CALLS } from "../grade/probe.js";
import { gatingChecks, unprobed } from "../project/criteria.js";
import { Project } from "../project/project.js";
import { type Estimate, type Range, sumRanges } from "../run/estimate.js";
import { agentSettings, connectionOf } from "../trial/roles.js";
import { onProblem, RatchetError } from "../util/errors.js";
import { plural } from "../util/text.js";
import { mayGate } from "./judge-settings.js";
import { gatesOnWork, shortfall, suiteOf } from "./readiness.js";

/** Of a prompt, apart from the skill. */
const PROMPT_CHARACTERS = 4000;

interface Steps {
  imports: number;
  conversions: number;
  probes: number;
  /** Whether it has prose that is to gate. */
  judged: boolean;
  drafts: Range;
}

/** `handle` is what the skill is looked up by, which fails for a name that two folders share unless the owner chose one. */
export interface Target {
  skill: Skill;
  handle: string;
}

export interface PreparePlan {
  targets: Target[];
  /** The judge to write into the config, where one is needed and there is none. */
  judge: Role | null;
  /** With that judge. */
  project: Project;
  steps: Steps[];
  estimate: Estimate;
}

/** What `prepare` would do and cost. It writes nothing and calls no model. */
export async function planPreparing(project: Project, names: string[], wanted: number): Promise<PreparePlan> {
  const { config } = project;
  const skills = names.length > 0 ? [...new Set(names.map((name) => project.skill(name)))] : project.skills;
  if (skills.length === 0) throw new RatchetError("input", "No skill was found.", { fix: "Run `ratchet init`." });
  const targets = skills.map((skill) => ({ skill, handle: names.length > 0 ? skill.path : skill.name }));
  agentSettings(config);
  const drafter = drafterRole(config);
  const judge = config.judge ?? connectionOf(drafter);
  const withJudge = new Project(project, { ...config, judge }, project.ledger);
  const steps: Steps[] = [];
  const calls: Calls[] = [];
  for (const { skill, handle } of targets) {
    // A skill that cannot be read costs nothing. Its row in the table says why.
    const own = await stepsOf(withJudge, handle, wanted).catch(onProblem(() => null));
    if (!own) continue;
    steps.push(own);
    const { conversions, probes, drafts } = own;
    const characters = aboutSkill(skill, drafter.provider === "local").length + PROMPT_CHARACTERS;
    const probing = { least: probes * PROBE_CALLS.least, most: probes * PROBE_CALLS.most };
    calls.push(
      { role: drafter, characters, calls: sumRanges([drafts, { least: conversions, most: conversions }]) },
      { role: judge, characters: PROMPT_CHARACTERS, calls: probing },
    );
  }
  const needs =
    !config.judge && steps.some(({ judged }) => judged) ? { judge, project: withJudge } : { judge: null, project };
  return { targets, ...needs, steps, estimate: estimateCalls(config, calls) };
}

async function stepsOf(project: Project, handle: string, wanted: number): Promise<Steps> {
  const skill = project.skill(handle);
  const present = await suiteOf(project, skill);
  const judgeGates = mayGate(project.root, skill, present);
  const suite = { ...present, settings: { ...present.settings, judgeGates } };
  const files = await importFiles(project, project.root, { paths: [], skill: skill.path, preview: true });
  // Of the cases that are not yet read in place, only the counts are known.
  const ids = new Set(suite.cases.map(({ id }) => id));
  const outside = files.map(({ cases, checks }) => ({ count: cases.filter((id) => !ids.has(id)).length, ...checks }));
  const coming = outside.reduce((sum, { count }) => sum + count, 0);
  const prose = outside.reduce((sum, { count, prose }) => sum + Math.min(count, prose), 0);

  const gating = suite.cases.filter((item) => gatesOnWork(project, suite, item));
  const scripted = gating.filter((item) => gatingChecks(project, suite, item).length > criteriaOf(item).length);
  const shouldNotApply = suite.cases.filter(({ applies }) => !applies).length;
  const pending = unprobed(project, suite);
  const atRisk = gating.filter((item) => !scripted.includes(item) && pending.some(({ id }) => id === item.id));
  const drafts = (sure: number): number => shortfall({ gating: sure, shouldNotApply }, wanted).length;
  return {
    imports: files.reduce((sum, { cases }) => sum + cases.length, 0),
    conversions: prose + (await draftQuestions(project, skill, { kinds: [], seed: 0 }, () => {})).length,
    probes: pending.length + (judgeGates ? prose : 0),
    judged: judgeGates && (prose > 0 || suite.cases.some((item) => criteriaOf(item).length > 0)),
    drafts: { least: drafts(gating.length + coming), most: drafts(gating.length - atRisk.length) },
  };
}

export function planText({ judge, steps, estimate: { calls, usd, budget, fits } }: PreparePlan): string {
  const sum = (key: "imports" | "conversions" | "probes"): number =>
    steps.reduce((total, each) => total + each[key], 0);
  const drafts = sumRanges(steps.map((each) => each.drafts));
  const work = [
    sum("imports") > 0 && `import ${plural(sum("imports"), "case")}`,
    sum("conversions") > 0 && `try scripted checks in place of the prose of ${plural(sum("conversions"), "case")}`,
    judge &&
      `name ${judge.model ?? judge.provider} as the judge in ratchet.yaml if prose is left, which adds a call to each trial that has some`,
    sum("probes") > 0 && `probe the judge on ${plural(sum("probes"), "case")}`,
    drafts.most > 0 && `draft ${rangeText(drafts, whole)} new cases`,
  ].filter(Boolean);
  return [
    `For ${plural(steps.length, "skill")}, this will:`,
    ...work.map((step) => `  - ${step}`),
    `It takes about ${costText({ calls, usd })}, and stops at ${whole(budget.calls)} calls or ${dollars(budget.usd)}.`,
    ...(fits ? [] : ["That does not cover all of it. Run it again to go on, or raise --max-usd and --max-calls."]),
  ].join("\n");
}

export function costText({ calls, usd, likely }: Pick<Estimate, "calls" | "usd" | "likely">): string {
  const exactly = (value: number): Range => ({ least: value, most: value });
  if (likely) return costText({ calls: exactly(likely.calls), usd: likely.usd === null ? null : exactly(likely.usd) });
  return `${rangeText(calls, whole)} calls (${usd ? rangeText(usd, dollars) : "the model's price is not known"})`;
}

function rangeText({ least, most }: Range, show: (value: number) => string): string {
  return [...new Set([show(least), show(most)])].join(" to ");
}
