import { z } from "zod";
import { boundHash } from "../core/bindings.js";
import { CONFIG_FILE } from "../core/config.js";
import { Conflict } from "../core/studies.js";
import { didYouMean } from "../parse/suggest.js";
import { bindingsOf } from "../project/bindings.js";
import { allDeployments, type Deployment } from "../project/deployments.js";
import type { Project } from "../project/project.js";
import { type Cell, cellOf, gradedCases } from "../project/under-test.js";
import { fill, neverTogether } from "../run/measure.js";
import type { Recorder } from "../run/recorder.js";
import type { Run } from "../run/run.js";
import type { Source } from "../run/source.js";
import { neverLoadedWith, rateOf } from "../run/summary.js";
import { Variant } from "../run/variant.js";
import { RatchetError } from "../util/errors.js";
import { listed, plural } from "../util/text.js";
import { isFailing, isMeasured } from "../verdict/baseline.js";
import { bisectConflict, sharesCause } from "../verdict/bisect.js";
import { firstError } from "./errors.js";

/** For each case that fails only beside other skills. */
export const BISECTION_TRIALS = 300;

export const SearchedDeployment = z.object({
  name: z.string(),
  conflicts: z.array(Conflict),
  skills: z.array(
    z.object({
      name: z.string(),
      cases: z.number(),
      /** Null where the agent does not say what it loads. */
      neverLoadedWith: z.array(z.string()).nullable(),
      /** Cases that fail beside other skills and no less alone, which is no conflict. */
      failingAlone: z.array(z.string()),
    }),
  ),
  complete: z.boolean(),
  limits: z.array(z.string()),
});
type SearchedDeployment = z.infer<typeof SearchedDeployment>;

/** A deployment, and every member's cases with all of it installed. */
export interface DeploymentCells extends Deployment {
  cells: Cell[];
}

export async function deploymentsToSearch(project: Project, asked: string | undefined): Promise<DeploymentCells[]> {
  const all = allDeployments(project);
  const names = all.map(({ name }) => name);
  if (asked !== undefined && !names.includes(asked)) {
    const fix = didYouMean(asked, names) ?? `The deployments are: ${listed(names, 10)}.`;
    throw new RatchetError("input", `There is no deployment "${asked}".`, { file: CONFIG_FILE, fix });
  }
  const planned: DeploymentCells[] = [];
  for (const deployment of all.filter(({ name, members }) => name === (asked ?? name) && members.length > 1)) {
    const cells: Cell[] = [];
    for (const member of deployment.members) {
      const suite = await project.suite(member);
      if (suite) cells.push(...gradedCases(project, suite).map((each) => cellOf(suite, each, "together", deployment)));
    }
    planned.push({ ...deployment, cells });
  }
  if (planned.length > 0 && planned.every(({ cells }) => cells.length === 0)) {
    throw new RatchetError("input", "No co-deployed skill has a case that can pass or fail.", {
      fix: "Write cases in suites/<skill>/cases.yaml, or run `ratchet cases draft <skill>`.",
    });
  }
  return planned;
}

/** Runs every case with the whole deployment, and looks further only where one fails. No pair is tried by itself. */
export async function searchDeployment(
  run: Run,
  { name, members, cells }: DeploymentCells,
): Promise<SearchedDeployment> {
  const variant = new Variant();
  const searches = await run.each(members, async (skill) => {
    const own = cells.filter((cell) => cell.name.skill === skill.name);
    return { skill, own, ...(await searchSkill(run, name, variant, own)) };
  });
  const skills: SearchedDeployment["skills"] = [];
  for (const { skill, own, conflicts, complete, consulted, failingAlone } of searches) {
    const strangers = neverLoadedWith(variant, cells, skill.name);
    skills.push({ name: skill.name, cases: own.length, neverLoadedWith: strangers, failingAlone });
    if (!own.some((cell) => rateOf(variant, cell) !== null)) continue;
    const culprits = [...new Set(conflicts.flatMap((conflict) => conflict.culprits))];
    const found = `${plural(conflicts.length, "conflict")} in the deployment ${name}${culprits.length > 0 ? `, with ${listed(culprits)}` : ""}`;
    run.study("conflicts", skill.name, {
      bindings: run.bound(await bindingsOf(run.project, skill)),
      summary: `${found}${complete ? "" : " (incomplete)"}.`,
      consulted,
      detail: { deployment: name, conflicts, neverLoadedWith: strangers, complete },
    });
  }
  const complete = searches.every((search) => search.complete);
  return {
    name,
    conflicts: searches.flatMap((search) => search.conflicts),
    skills,
    complete,
    limits: [...limitsOf(skills), ...(complete ? [] : firstError(variant, cells))],
  };
}

async function searchSkill(run: Source & Recorder, deployment: string, variant: Variant, cells: Cell[]) {
  const scope = cells[0]?.name.skill ?? "";
  await fill(run, scope, variant, cells, { phase: "together" });
  await fill(run, scope, variant, cells, { again: true, phase: "retry" });
  const stumbled = cells.filter((cell) => variant.count(cell).failed > 0 && !isFailing(variant, cell));
  await fill(run, scope, variant, stumbled, { repeats: 2 * run.project.config.repeats, phase: "confirm" });

  const pairs = cells
    .filter((cell) => isFailing(variant, cell))
    .map((cell) => {
      const members = cell.members.filter((member) => member.name === scope);
      return { cell, alone: cellOf(cell.suite, cell.case, "alone", { name: null, members }) };
    });
  const alone = pairs.map((pair) => pair.alone);
  await fill(run, scope, variant, alone, { phase: "alone" });
  const suspects = pairs.filter(({ cell, alone }) => (rateOf(variant, alone) ?? 0) > (rateOf(variant, cell) ?? 0));

  const conflicts: Conflict[] = [];
  for (const { cell, alone } of suspects) {
    const bisection = { run, scope, cell, maxTrials: BISECTION_TRIALS };
    const row = { id: cell.name.case, alone: variant.count(alone), together: variant.count(cell) };
    let known: Conflict | undefined;
    for (const each of conflicts) if (!known && !each.unsettled && (await sharesCause(bisection, each))) known = each;
    known?.cases.push(row);
    const cause = known ? null : await bisectConflict(bisection);
    if (cause) conflicts.push({ skill: scope, deployment, cases: [row], ...cause });
  }
  const measured = (cell: Cell): boolean => isMeasured(variant, cell);
  const cutShort = conflicts.some(({ unsettled }) => unsettled && unsettled !== "unlocated");
  return {
    conflicts,
    complete: [...cells, ...alone].every(measured) && !cutShort && !run.stopped,
    consulted: suspects.filter(({ cell }) => cell.name.set === "heldout").map(({ cell }) => boundHash(cell.case.hash)),
    failingAlone: pairs
      .filter((pair) => measured(pair.alone) && !suspects.includes(pair))
      .map(({ cell }) => cell.name.case),
  };
}

function limitsOf(skills: SearchedDeployment["skills"]): string[] {
  const names = skills.map(({ name }) => name);
  const caseless = skills.filter(({ cases }) => cases === 0).map(({ name }) => name);
  return [
    ...skills.flatMap(({ name, neverLoadedWith }, index) => {
      const later = neverLoadedWith?.filter((other) => names.indexOf(other) > index) ?? [];
      return later.length > 0 ? [neverTogether(name, later)] : [];
    }),
    ...(skills.some(({ neverLoadedWith }) => neverLoadedWith === null)
      ? ["No trial said which skills it loaded, so they may never have been loaded together."]
      : []),
    ...(caseless.length > 0 ? [`Harm to ${listed(caseless)} would not show, for lack of graded cases.`] : []),
  ];
}
