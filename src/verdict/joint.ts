import type { History } from "../candidate/history.js";
import type { LedgerRecord } from "../core/record.js";
import type { Skill } from "../core/skill.js";
import { bindingsOf, suiteOrNull } from "../project/bindings.js";
import { allDeployments } from "../project/deployments.js";
import type { Project } from "../project/project.js";
import { activeSkill, historyOf, queuedStack } from "../project/queue.js";
import { rebuilt } from "../project/stored-changes.js";
import { type Cell, cellOf, gradedCases } from "../project/subject.js";
import type { Run } from "../run/run.js";
import { Side } from "../run/side.js";
import { type Comparison, consulted, guardSides } from "./compare.js";
import { reasonsOf } from "./reasons.js";

type Joint = LedgerRecord<"joint">;

/** A queued candidate, beside its skill's active version. */
interface Entry {
  id: string;
  active: Skill;
  skill: Skill;
}

/**
 * Guards the queued candidates of co-deployed skills together, so that adopting one leaves the others current.
 * Stacks are guarded level by level, since the owner may adopt any prefix.
 */
export async function guardTogether(run: Run): Promise<Joint[]> {
  const project = run.current();
  const history = historyOf(project);
  const joints: Joint[] = [];
  for (const group of inGroups(project, await queuedStacks(project, history))) {
    for (let level = Math.max(...group.map((stack) => stack.length)); level > 0 && !run.stopped; level--) {
      const entries = group.flatMap((stack) => stack[Math.min(level, stack.length) - 1] ?? []);
      joints.push(...(await guardLevel(run, project, history, entries)));
    }
  }
  return joints;
}

/** All at once, which usually holds. If not, one more at a time, so that one conflict does not cost the rest their cover. */
async function guardLevel(run: Run, project: Project, history: History, entries: Entry[]): Promise<Joint[]> {
  const joints: Joint[] = [];
  const holds = async (some: Entry[], recordLoss = true): Promise<Joint["verdict"]> => {
    const earlier = settledBefore(history, some);
    if (earlier) return earlier.verdict;
    const comparison = await comparisonOf(project, some);
    const result = await guardSides(run, `together ${some.map(({ active }) => active.name).join(" ")}`, comparison);
    if (result.verdict === "inconclusive") run.incomplete = true;
    if (result.verdict !== "regressed" || recordLoss) {
      const candidates = some.map(({ id, skill }) => ({ id, skill: skill.name, version: skill.version }));
      const reasons = reasonsOf(result, comparison);
      joints.push(
        run.record({
          type: "joint",
          run: run.id,
          candidates,
          verdict: result.verdict,
          reasons,
          consulted: consulted(comparison),
        }),
      );
    }
    return result.verdict;
  };

  const knownConflict = entries.some(({ id }) =>
    history
      .jointsOf(id)
      .some(
        (joint) =>
          joint.verdict === "regressed" &&
          joint.candidates.every(
            (each) => entries.some((entry) => entry.id === each.id) && history.jointsOf(each.id).includes(joint),
          ),
      ),
  );
  if (!knownConflict && (await holds(entries, entries.length === 2)) !== "regressed") return joints;
  if (entries.length === 2) return joints;
  const kept = entries.slice(0, 1);
  for (const entry of entries.slice(1)) {
    if (!run.stopped && (await holds([...kept, entry])) === "held") kept.push(entry);
  }
  return joints;
}

function settledBefore(history: History, entries: Entry[]): Joint | undefined {
  return history.jointsOf(entries[0]?.id ?? "").findLast((joint) => {
    const { verdict, candidates } = joint;
    const covers = entries.every(({ id }) => history.jointsOf(id).includes(joint));
    return covers && (verdict === "held" || (verdict === "regressed" && candidates.length === entries.length));
  });
}

/** The base is each candidate by itself, not the active skills: a fix that another one undoes is a loss too. */
async function comparisonOf(project: Project, entries: Entry[]): Promise<Comparison> {
  const names = entries.map(({ active }) => active.name);
  const cells: Cell[] = [];
  for (const deployment of allDeployments(project)) {
    if (deployment.members.filter(({ name }) => names.includes(name)).length < 2) continue;
    for (const member of deployment.members) {
      const suite = await suiteOrNull(project, member);
      if (suite) cells.push(...gradedCases(project, suite).map((each) => cellOf(suite, each, "together", deployment)));
    }
  }
  const versions = entries.map(({ skill }) => skill);
  return {
    changed: entries.map(({ active, skill }) => [active, skill]),
    cells,
    base: new Side(versions, { apart: true }),
    candidate: new Side(versions),
  };
}

async function queuedStacks(project: Project, history: History): Promise<Entry[][]> {
  const waiting = [...history.verdicts.values()].filter((verdict) => history.isWaiting(verdict));
  const stacks: Entry[][] = [];
  for (const name of [...new Set(waiting.map((verdict) => verdict.skill))].sort()) {
    const active = activeSkill(project, name);
    if (!active) continue;
    const stack: Entry[] = [];
    for (const verdict of queuedStack(history, { skill: active, bindings: await bindingsOf(project, active) })) {
      stack.push({
        id: verdict.candidate,
        active,
        skill: rebuilt(project.ledger, stack.at(-1)?.skill ?? active, verdict),
      });
    }
    if (stack.length > 0) stacks.push(stack);
  }
  return stacks;
}

/** The stacks that deployments connect. A stack with no queued company needs no guard. */
function inGroups(project: Project, stacks: Entry[][]): Entry[][][] {
  let groups = stacks.map((stack) => [stack]);
  for (const { members } of allDeployments(project)) {
    const met = groups.filter((group) =>
      group.some(([entry]) => members.some(({ name }) => name === entry?.active.name)),
    );
    groups = [...groups.filter((group) => !met.includes(group)), met.flat()];
  }
  return groups.filter((group) => group.length > 1);
}
