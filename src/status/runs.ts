import type { History } from "../candidate/history.js";
import { type Bindings, type Moved, movedBindings, reachesOwnCases } from "../core/bindings.js";
import type { CellName, Counts } from "../core/evidence.js";
import { type LedgerRecord, recordsOf } from "../core/record.js";
import type { Skill } from "../core/skill.js";
import type { Suite } from "../core/suite.js";
import { bindingsOf } from "../project/bindings.js";
import type { Project } from "../project/project.js";
import type { TestRun } from "../standing/tested.js";
import { listed, plural } from "../util/text.js";
import type { MarkedTest } from "./marked.js";

/** What the ledger and git say, read once for all skills. */
export interface RunSources {
  history: History;
  bySkill: Map<string, LedgerRecord[]>;
  /** The commits that the files still equal. */
  current: Set<string>;
}

export interface SuiteRun extends TestRun {
  source: LedgerRecord<"measurement" | "verdict">;
}

/** A suite's runs: its measurements, and the candidate's side of each verdict that was adopted. */
export async function suiteRuns(
  project: Project,
  skill: Skill,
  suite: Suite | null,
  sources: RunSources,
): Promise<SuiteRun[]> {
  const runs: SuiteRun[] = [];
  let now: Bindings | undefined;
  for (const record of sources.bySkill.get(skill.name) ?? []) {
    if (record.type !== "measurement" && record.type !== "adopt") continue;
    now ??= await bindingsOf(project, skill);
    if (record.type === "measurement") {
      runs.push(measured(record, now, suite, sources));
      continue;
    }
    const verdict = sources.history.verdicts.get(record.candidates.at(-1) ?? "");
    if (verdict?.version !== record.version) continue;
    // Adopting a version again must not put its old verdict ahead of a newer run of that version.
    const overtaken = runs.some(
      (run) =>
        run.outcome !== "partial" &&
        run.at > verdict.at &&
        run.source.type === "measurement" &&
        run.source.bindings.skill === verdict.version,
    );
    if (!overtaken) runs.push(adopted(project, verdict, now, suite, sources));
  }
  return runs;
}

export function fileRuns({ skill, file, fileHash }: MarkedTest, sources: RunSources): TestRun[] {
  return recordsOf(sources.bySkill.get(skill.name) ?? [], "test")
    .filter((record) => record.file === file)
    .map(({ hash, at, commit, passed, failed, skipped, ...record }) => ({
      record: hash,
      at,
      outcome: failed > 0 ? "failed" : passed > 0 && skipped === 0 ? "passed" : "partial",
      summary: `${plural(passed, "test")} passed, ${failed} failed, ${skipped} skipped.`,
      commit,
      sameTree: sources.current.has(commit ?? ""),
      moved: [
        ...(record.version === skill.version ? [] : ["The skill has changed."]),
        ...(record.fileHash === fileHash ? [] : ["The test file has changed."]),
      ],
    }));
}

/** The cells of a run in which the agent had the skill, on the skill's own cases. */
export function cellsWithSkill({ ledger }: Project, source: SuiteRun["source"]): (CellName & Counts)[] {
  const cells =
    source.type === "measurement"
      ? ledger.open(source).detail.cells
      : (ledger.open(source).detail.evidence?.cells ?? []).map((cell) => ({ ...cell, ...cell.after }));
  return cells.filter((cell) => cell.skill === source.skill && cell.arm !== "without");
}

function measured(
  source: LedgerRecord<"measurement">,
  now: Bindings,
  suite: Suite | null,
  sources: RunSources,
): SuiteRun {
  const { hash, at, commit, arms, whole, complete, failing } = source;
  const sameTree = sources.current.has(commit ?? "");
  const gap = !whole ? "It left out some cases or arms." : !complete ? "It did not finish, or graded nothing." : null;
  // Where only flags name the agent, the same files have no other agent to differ from.
  const counts = ({ binding }: Moved): boolean =>
    !(sameTree && now.agent === null && (binding === "agent" || binding === "model"));
  const moved = reaching(movedBindings(source.bindings, now).filter(counts), suite);
  const trials = [arms.alone, arms.together].filter((arm) => arm !== undefined);
  return { source, record: hash, at, commit, sameTree, moved, ...outcomeOf(trials, failing, gap, suite) };
}

function adopted(
  project: Project,
  source: LedgerRecord<"verdict">,
  now: Bindings,
  suite: Suite | null,
  sources: RunSources,
): SuiteRun {
  const cells = cellsWithSkill(project, source);
  const failing = [...new Set(cells.filter((cell) => cell.failed > cell.passed).map((cell) => cell.case))];
  const finished =
    source.verdict !== "inconclusive" && cells.every((cell) => cell.passed + cell.failed + cell.ungraded > 0);
  const { outcome, summary } = outcomeOf(
    cells,
    failing,
    finished ? null : "The gate did not finish every case.",
    suite,
  );
  const moved = [
    ...(source.version === now.skill ? [] : ["The skill has changed."]),
    ...reaching(sources.history.moved(source, { ...now, skill: source.base }), suite),
  ];
  const told = `In the verdict on ${source.candidate}, which was adopted${source.trade ? " as a trade" : ""}: ${summary}`;
  return { source, record: source.hash, at: source.at, commit: null, sameTree: false, moved, outcome, summary: told };
}

/** Standing rests on a skill's own cases. Its neighbours' suites, and a judge that only those use, cannot reach them. */
function reaching(moved: Moved[], suite: Suite | null): string[] {
  return moved
    .filter((each) => reachesOwnCases(each) && (each.binding !== "judge" || suite?.settings.judgeGates))
    .map(({ message }) => message);
}

function outcomeOf(
  trials: Counts[],
  failing: string[],
  gap: string | null,
  suite: Suite | null,
): Pick<TestRun, "outcome" | "summary"> {
  const total = (key: keyof Counts): number => trials.reduce((sum, counts) => sum + counts[key], 0);
  if (failing.length > 0) {
    // Agents read standing too, so held-out cases are only counted.
    const visible = failing.filter((id) => suite?.cases.some((each) => each.id === id && each.set === "regression"));
    const names =
      visible.length > 0 ? `${visible.length < failing.length ? ", among them" : ":"} ${listed(visible)}` : "";
    return { outcome: "failed", summary: `${plural(failing.length, "case")} failed${names}.` };
  }
  if (gap || total("passed") === 0)
    return { outcome: "partial", summary: gap ?? "No trial with the skill was graded." };
  const ungraded = total("ungraded") > 0 ? `, and ${total("ungraded")} more went ungraded` : "";
  return {
    outcome: "passed",
    summary: `${total("passed")} of ${plural(total("passed") + total("failed"), "trial")} passed${ungraded}.`,
  };
}
