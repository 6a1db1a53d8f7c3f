import { movedBindings } from "../core/bindings.js";
import { criteriaOf } from "../core/grade.js";
import { type LedgerRecord, recordsOf } from "../core/record.js";
import type { Skill } from "../core/skill.js";
import { type CorrectionDetail, type Judgment, JudgmentDetail, judgedText } from "../core/studies.js";
import type { Case } from "../core/suite.js";
import { identity } from "../decide/decisions.js";
import { describeCheck } from "../grade/describe.js";
import { showWork } from "../grade/work.js";
import { loadTranscript } from "../ledger/transcripts.js";
import { didYouMean } from "../parse/suggest.js";
import { bindingsOf } from "../project/bindings.js";
import { judgeKey } from "../project/criteria.js";
import type { Project } from "../project/project.js";
import { skillUnderTest } from "../project/under-test.js";
import { RatchetError } from "../util/errors.js";
import { hashOf, short } from "../util/hash.js";
import { oneLine } from "../util/text.js";
import { findRun, trialsOf } from "./runs.js";

/** Characters of the work that an example keeps. */
const EXAMPLE_ROOM = 3000;

interface Asked extends Omit<JudgmentDetail, "by" | "said"> {
  transcript?: string;
}

/** Records an operator's word on a case or a run, which no gate reads; or on one criterion, which the judge is shown. */
export async function recordJudgment(
  project: Project,
  name: string,
  { criterion, transcript, ...asked }: Asked,
): Promise<{ record: LedgerRecord<"study">; detail: JudgmentDetail }> {
  const { skill, suite, bindings } = await skillUnderTest(project, project.skill(name));
  const run = asked.run === null ? null : findRun(project, asked.run);
  const trials = run === null ? [] : trialsOf(project, run).filter((trial) => trial.skill === skill.name);
  if (run !== null && trials.length === 0)
    throw new RatchetError("input", `The run ${run} has no trial of ${skill.name}.`);
  const ids = run === null ? suite.cases.map(({ id }) => id) : trials.map((trial) => trial.case);
  if (asked.case !== null && !ids.includes(asked.case)) {
    const where = run === null ? skill.name : `The run ${run}`;
    throw new RatchetError("input", `${where} has no case "${asked.case}".`, { fix: didYouMean(asked.case, ids) });
  }

  const item = suite.cases.find(({ id }) => id === asked.case);
  const ruling = criterion === undefined ? undefined : rulingOn(project, skill, item, { criterion, transcript, run });
  const detail = { ...asked, run, by: await identity(project.root), ...ruling };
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
    summary: `${detail.by} judged ${ruling ? "a criterion of " : ""}${judgedText(detail)} a ${asked.outcome}, by hand: ${asked.reason}`,
    consulted: [],
    detail,
  });
  return { record, detail: JudgmentDetail.parse(detail) };
}

/** The judgment that the owner means: in the transcript or the run that they name, or else the case's latest. */
function rulingOn(
  project: Project,
  skill: Skill,
  item: Case | undefined,
  asked: { criterion: string; transcript?: string; run: string | null },
): Omit<CorrectionDetail, keyof Omit<JudgmentDetail, "criterion" | "said">> {
  if (!item)
    throw new RatchetError("input", "A criterion belongs to a case of the present suite.", { fix: "Give --case." });
  const criteria = criteriaOf(item);
  const words = asked.criterion.trim();
  const [found, another] = /^\d+$/.test(words)
    ? criteria.filter((_each, index) => index + 1 === Number(words))
    : ([
        criteria.filter((each) => [each.criterion, describeCheck(each)].includes(words)).slice(0, 1),
        criteria.filter((each) => each.criterion.includes(words)),
      ].find((some) => some.length > 0) ?? []);
  if (!found || another) {
    const numbered = criteria.map(({ criterion }, index) => `\n  ${index + 1}. ${oneLine(criterion, 100)}`).join("");
    const problem = `The case "${item.id}" has ${another ? "several criteria with" : "no criterion"} "${words}".`;
    throw new RatchetError("input", problem, { fix: numbered && `Give its number:${numbered}` });
  }
  const criterion = describeCheck(found);
  const runs = asked.run ? [asked.run] : recordsOf(project.ledger.records(), "run").map(({ run }) => run);
  for (const run of runs.toReversed()) {
    const hashes = trialsOf(project, run)
      .filter(
        (trial) =>
          trial.skill === skill.name && trial.case === item.id && (asked.transcript || trial.arm !== "without"),
      )
      .flatMap(({ transcript }) => (transcript?.startsWith(asked.transcript ?? "") ? transcript : []));
    const judged = [...new Set(hashes)].flatMap((hash) => {
      const graded = loadTranscript(project.root, hash, run);
      const said = graded?.grade.judgments.find(({ check }) => check === criterion)?.outcome;
      const isUsable = graded?.transcript.input === item.input && (said === "pass" || said === "fail");
      if (!isUsable) return [];
      const { output } = graded.transcript;
      return [{ transcript: hash, said, work: showWork(graded.transcript, EXAMPLE_ROOM), output }];
    });
    // A ruling on an answer that the owner never read would teach the judge something false.
    if (new Set(judged.map(({ work }) => work)).size > 1) {
      const choices = judged
        .slice(0, 10)
        .map((each) => `\n  ${short(each.transcript)}  judged a ${each.said}: ${oneLine(each.output, 80)}`);
      throw new RatchetError("input", `The case "${item.id}" has several answers in the run ${run}.`, {
        fix: `Name one with --transcript:${choices.join("")}`,
      });
    }
    if (!judged[0]) continue;
    const { output: _output, ...ruled } = judged[0];
    return { ...ruled, criterion, judge: judgeKey(project), input: hashOf(item.input) };
  }
  throw new RatchetError("input", `No transcript on this machine has a judgment of that criterion.`, {
    fix: `Run \`ratchet eval ${skill.name} --cases ${item.id}\` first.`,
  });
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
