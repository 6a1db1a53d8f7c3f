import { movedBindings } from "../core/bindings.js";
import { type LedgerRecord, recordsOf } from "../core/record.js";
import type { Skill } from "../core/skill.js";
import { type Judgment, JudgmentDetail, judgedText } from "../core/studies.js";
import { identity } from "../decide/decisions.js";
import { closest } from "../parse/suggest.js";
import { bindingsOf } from "../project/bindings.js";
import type { Project } from "../project/project.js";
import { subjectOf } from "../project/subject.js";
import { RatchetError } from "../util/errors.js";
import { findRun, trialsOf } from "./runs.js";

/** Records an operator's word on a case or a run. No gate and no standing reads it. */
export async function recordJudgment(
  project: Project,
  name: string,
  asked: Omit<JudgmentDetail, "by">,
): Promise<{ record: LedgerRecord<"study">; detail: JudgmentDetail }> {
  const { skill, suite, bindings } = await subjectOf(project, project.skill(name));
  const run = asked.run === null ? null : findRun(project, asked.run);
  const trials = run === null ? [] : trialsOf(project, run).filter((trial) => trial.skill === skill.name);
  if (run !== null && trials.length === 0)
    throw new RatchetError("input", `The run ${run} has no trial of ${skill.name}.`);
  const ids = run === null ? suite.cases.map(({ id }) => id) : trials.map((trial) => trial.case);
  if (asked.case !== null && !ids.includes(asked.case)) {
    const near = closest(asked.case, ids);
    throw new RatchetError("input", `${run === null ? skill.name : `The run ${run}`} has no case "${asked.case}".`, {
      fix: near && `Did you mean "${near}"?`,
    });
  }

  const detail = { ...asked, run, by: await identity(project.root) };
  // A run is judged as it was, whatever has changed since.
  const then = project.ledger
    .records()
    .find((record) => "bindings" in record && run !== null && record.run === run && record.skill === skill.name);
  const record = project.ledger.append({
    type: "study",
    kind: "judgment",
    run: null,
    skill: skill.name,
    mode: "manual",
    bindings: then && "bindings" in then ? then.bindings : bindings,
    summary: `${detail.by} judged ${judgedText(detail)} a ${asked.outcome}, by hand: ${asked.reason}`,
    consulted: [],
    detail,
  });
  return { record, detail };
}

/** The operators' judgments of a skill, newest first. */
export async function judgmentsOf(project: Project, skill: Skill): Promise<Judgment[]> {
  const records = recordsOf(project.ledger.records(), "study").filter(
    (record) => record.kind === "judgment" && record.skill === skill.name,
  );
  if (records.length === 0) return [];
  const now = await bindingsOf(project, skill);
  return records.reverse().flatMap((record) => {
    const { data: detail } = JudgmentDetail.safeParse(project.ledger.open(record).detail);
    return detail
      ? [{ ...detail, record: record.hash, at: record.at, moved: movedBindings(record.bindings, now) }]
      : [];
  });
}
