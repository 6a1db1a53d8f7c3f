import { criteriaOf } from "../core/grade.js";
import { type LedgerRecord, recordsOf } from "../core/record.js";
import { loadTranscript } from "../ledger/transcripts.js";
import { readLines, type TrialLine } from "../ledger/trial-file.js";
import { agentBindings } from "../project/bindings.js";
import { judgedSuite, judgeKey } from "../project/criteria.js";
import type { Project } from "../project/project.js";
import { type Trial, trialOf, type Work } from "../trial/dispatcher.js";
import { hashOf } from "../util/hash.js";

/** A hosted model changes under its name, so trials steer for this long only. */
const FRESH_DAYS = 14;
const MOST_OF_A_WORK = 24;

/** Work as it is run and stored: its criteria are marked as the judge's probes left them, and its name covers the judge. */
export function graded(project: Project, work: Work): Work {
  const { skill, settings, case: item } = work.spec;
  if (criteriaOf(item).length === 0) return work;
  const [marked = item] = judgedSuite(project, { skill, settings, cases: [item], hash: "", findings: [] }).cases;
  return { name: hashOf([work.name, judgeKey(project), criteriaOf(marked)]), spec: { ...work.spec, case: marked } };
}

/** Finds the graded trials that recent runs of the same agent and model have sealed. They are read on first use. */
export function recaller(project: Project, records: readonly LedgerRecord[]): (work: Work) => Trial[] {
  let lines: Map<string, TrialLine[]> | undefined;
  return (work) => {
    lines ??= linesOf(project, records);
    const earlier = lines.size > 0 ? (lines.get(graded(project, work).name.slice(0, 16)) ?? []) : [];
    return earlier
      .slice(-MOST_OF_A_WORK)
      .map((line) => trialOf(line, line.transcript ? loadTranscript(project.root, line.transcript) : null));
  };
}

function linesOf(project: Project, records: readonly LedgerRecord[]): Map<string, TrialLine[]> {
  const { agent, model, answered } = agentBindings(project);
  const since = Date.now() - FRESH_DAYS * 86_400_000;
  const runs = recordsOf(records, "run").filter(
    (run) => run.agent === agent && run.model === model && Date.parse(run.at) > since,
  );
  const lines = new Map<string, TrialLine[]>();
  for (const id of new Set(runs.map(({ run }) => run))) {
    for (const line of readLines(project.root, id)) {
      if (line.type !== "trial" || !line.work || line.outcome === "error") continue;
      if (line.model && !answered.includes(line.model)) continue;
      if (!lines.get(line.work)?.push(line)) lines.set(line.work, [line]);
    }
  }
  return lines;
}
