import { basename } from "node:path";
import type { z } from "zod";
import type { History } from "../candidate/history.js";
import { type Bindings, type Moved, movedBindings } from "../core/bindings.js";
import { type Candidate, waits } from "../core/candidate.js";
import type { Arms } from "../core/evidence.js";
import { type LedgerRecord, lastNight, recordsOf, type WholeRecord } from "../core/record.js";
import type { Skill } from "../core/skill.js";
import { AblationDetail, ConflictsDetail } from "../core/studies.js";
import { loadTranscript } from "../ledger/transcripts.js";
import { accountFor } from "../project/account.js";
import { bindingsOf } from "../project/bindings.js";
import type { Project } from "../project/project.js";
import { candidatesOf, findVerdict, historyOf } from "../project/queue.js";
import type { CandidateReport, Recent, ReportData, SkillReport, Study, VersionPoint } from "../report/data.js";
import { judgmentsOf } from "../studies/judge.js";
import { RatchetError } from "../util/errors.js";

/** For each skill. They keep the page, and the number of records that are opened, from growing with the ledger. */
const MOST = { versions: 12, waiting: 20, settled: 10, judgments: 20, history: 30 };

export async function reportData(project: Project): Promise<ReportData> {
  const records = project.ledger.records();
  const history = historyOf(project);
  const candidates = await candidatesOf(project, history.verdicts.values(), history);
  const names = new Set([
    ...project.skills.map(({ name }) => name),
    ...records.flatMap((record) => ("skill" in record ? record.skill : [])),
  ]);
  const skills: SkillReport[] = [];
  for (const name of names) {
    const own = records.filter((record) => "skill" in record && record.skill === name);
    const mine = candidates.filter(({ skill }) => skill === name);
    skills.push(await skillReport(project, name, own, mine, history));
  }
  const run = lastNight(records);
  const loops = recordsOf(records, "loop").filter((loop) => loop.run === run?.run);
  // A resumed run may have ended a skill twice.
  const outcomes = [...new Map(loops.map(({ skill, outcome }) => [skill, outcome])).values()];
  return {
    night: run ? { run, outcomes } : null,
    clashes: history.clashes.map(({ message, fix }) => `${message} ${fix}`),
    repository: basename(project.root),
    at: new Date().toISOString(),
    records: records.length,
    skills,
    transcript: (hash, run) => loadTranscript(project.root, hash, run),
  };
}

async function skillReport(
  project: Project,
  name: string,
  records: LedgerRecord[],
  candidates: Candidate[],
  history: History,
): Promise<SkillReport> {
  const namesakes = project.skills.filter((each) => each.name === name);
  const skill = namesakes.find(({ valid }) => valid) ?? namesakes[0];
  const now = skill?.valid ? await bindingsOf(project, skill) : null;
  const moved = (then: Bindings): Moved[] =>
    now
      ? movedBindings(then, now)
      : [{ binding: "skill", message: "The skill no longer exists, or cannot be loaded." }];
  const studies = <Detail>(kind: string, schema: z.ZodType<Detail>, most: number): Study<Detail>[] =>
    recordsOf(records, "study")
      .filter((record) => record.kind === kind)
      .slice(-most)
      .flatMap((record) => {
        const { data: detail } = schema.safeParse(project.ledger.open(record).detail);
        return detail ? [{ at: record.at, summary: record.summary, moved: moved(record.bindings), detail }] : [];
      });

  const open = ({ id }: Candidate): WholeRecord<"verdict"> => project.ledger.open(findVerdict(history, id));
  const waiting = candidates.filter(waits);
  const settled = candidates.filter((candidate) => !waits(candidate));
  const shown: CandidateReport[] = [];
  for (const candidate of [...waiting.slice(-MOST.waiting), ...settled.slice(-MOST.settled).reverse()]) {
    const { run, detail } = open(candidate);
    const account = await accountFor(project, findVerdict(history, candidate.id), { history });
    shown.push({ ...candidate, run, account, evidence: detail.evidence });
  }
  const latest = latestMeasurement(records);
  const loop = recordsOf(records, "loop").at(-1);
  const mended = loop && latest?.whole && latest.complete && latest.at > loop.at && latest.failing.length === 0;
  const conflicts = studies("conflicts", ConflictsDetail, MOST.history);
  return {
    name,
    description: skill?.description ?? "",
    version: skill?.version ?? null,
    problem: skill ? await problemOf(project, skill) : null,
    versions: versionsOf(records, candidates, skill?.version, open),
    latest: latest
      ? { ...project.ledger.open(latest), arms: armsOf(latest, shown), moved: moved(latest.bindings) }
      : null,
    candidates: { items: shown, omitted: candidates.length - shown.length },
    waiting: waiting.length,
    handoff:
      now && loop?.handoff && !mended ? { ...loop.handoff, moved: moved(loop.bindings), stopped: loop.stopped } : null,
    ablation: studies("ablation", AblationDetail, 1)[0] ?? null,
    conflicts: [...new Map(conflicts.map((study) => [study.detail.deployment, study])).values()],
    judgments: recent(skill?.valid ? (await judgmentsOf(project, skill)).reverse() : [], MOST.judgments),
    history: recent(records, MOST.history),
  };
}

/** A run of a few cases does not hide a run of the whole suite under the same bindings. */
function latestMeasurement(records: LedgerRecord[]): LedgerRecord<"measurement"> | undefined {
  const all = recordsOf(records, "measurement");
  const last = all.at(-1);
  if (!last || last.whole) return last;
  return all.findLast(({ whole, bindings }) => whole && movedBindings(bindings, last.bindings).length === 0) ?? last;
}

/** A loop records its measurement before it runs the `without` arm, so that arm is in the same run's verdicts. */
function armsOf({ arms, run }: LedgerRecord<"measurement">, candidates: CandidateReport[]): Arms {
  const gated = candidates.find((each) => each.run === run && typeof each.evidence?.gain === "number");
  return { without: gated?.evidence?.before.without, ...arms };
}

/** The versions in the order in which they were active, and then the queued ones. */
function versionsOf(
  records: LedgerRecord[],
  candidates: Candidate[],
  active: string | undefined,
  open: (candidate: Candidate) => WholeRecord<"verdict">,
): Recent<VersionPoint> {
  type Source = { version: string; measurement?: LedgerRecord<"measurement">; candidate?: Candidate };
  const measurements = recordsOf(records, "measurement").filter(({ whole, complete }) => whole && complete);
  const sources: Source[] = [];
  const add = (source: Source): void => {
    const same = sources.at(-1)?.version === source.version ? sources.pop() : undefined;
    sources.push({ ...same, ...source });
  };
  for (const record of records) {
    if (record.type === "measurement" && measurements.includes(record)) {
      add({ version: record.bindings.skill, measurement: record });
    } else if ((record.type === "adopt" || record.type === "rollback") && record.version) {
      const { version } = record;
      const measurement = measurements.findLast(({ at, bindings }) => at < record.at && bindings.skill === version);
      add({ version, measurement, candidate: candidates.findLast((each) => each.version === version) });
    }
  }
  const queued = candidates.filter(({ state }) => state === "queued");
  const { items, omitted } = recent(
    [...sources, ...queued.map((candidate): Source => ({ version: candidate.version ?? "", candidate }))],
    MOST.versions,
  );
  const points = items.flatMap((source): VersionPoint[] => {
    const { version, measurement, candidate } = source;
    const isActive = version === active && source === sources.at(-1);
    const state = !sources.includes(source) ? "queued" : isActive ? "active" : "earlier";
    if (measurement) {
      const { at, arms, bindings } = measurement;
      return [{ version, state, at, arms, bindings, source: "measurement" }];
    }
    const gated = candidate && open(candidate);
    const evidence = gated?.detail.evidence;
    // With no gain, the gate ended early, and its mean covers only some of the cases.
    if (!gated || !evidence || evidence.gain === null) return [];
    const { at, bindings } = gated;
    const arms = { without: evidence.before.without, ...evidence.after };
    return [{ version, state, at, arms, bindings, source: "gate" }];
  });
  return { items: points, omitted };
}

async function problemOf(project: Project, skill: Skill): Promise<string | null> {
  if (!skill.valid) return skill.findings.find(({ level }) => level === "error")?.message ?? "It cannot be loaded.";
  try {
    await project.suite(skill);
    return null;
  } catch (error) {
    if (error instanceof RatchetError) return error.message;
    throw error;
  }
}

function recent<T>(all: T[], most: number): Recent<T> {
  return { items: all.slice(-most), omitted: Math.max(0, all.length - most) };
}
