import { z } from "zod";
import { History } from "../candidate/history.js";
import { isQueued } from "../core/candidate.js";
import type { Brief, Improver, ImproverReply } from "../core/proposal.js";
import { Handoff, type LedgerRecord, LoopOutcome, Stop } from "../core/record.js";
import { heldoutScreen, requireNoHeldoutCopy } from "../improver/heldout.js";
import { vetProposal } from "../improver/rules.js";
import { queuedStack, requireActive } from "../project/queue.js";
import { rebuilt } from "../project/stored-changes.js";
import { recordMeasurement } from "../run/measure.js";
import type { Run } from "../run/run.js";
import { rateOf, triggersOf } from "../run/summary.js";
import { improverRole, ROLE_TIMEOUT } from "../trial/roles.js";
import { listed, plural } from "../util/text.js";
import {
  type Baseline,
  discover,
  isFailing,
  isMeasured,
  measureWithout,
  type Version,
  versionOf,
} from "../verdict/baseline.js";
import { submit } from "../verdict/submit.js";
import { barred, briefOf, setbackOf, setbacksOf } from "./brief.js";
import { type Ending, handoffOf, STOPPED } from "./handoff.js";

export const LoopEnd = z.object({
  skill: z.string(),
  outcome: LoopOutcome,
  /** Present whenever failures remain, also after a change was queued. */
  handoff: Handoff.nullable(),
  stopped: Stop.nullable(),
  notes: z.array(z.string()),
});
export type Looped = z.infer<typeof LoopEnd> & { verdicts: LedgerRecord<"verdict">[] };

/** Where a loop starts: the top of the skill's queued stack, so that a night never redoes the one before, or else the active skill. */
export interface Start {
  baseline: Baseline;
  version: Version;
  waiting: LedgerRecord<"verdict">[];
  /** The regression cases that fail on that version. */
  failing: string[];
  notes: string[];
}

export async function survey(run: Run, baseline: Baseline): Promise<Start> {
  const { subject, own, active } = baseline;
  requireActive(run.project, subject.skill);
  requireNoHeldoutCopy(null, subject.skill, heldoutScreen(subject.suite.cases));
  const waiting = queuedStack(new History(run.history), subject);
  const top = waiting.at(-1);
  const skill = waiting.reduce((base, verdict) => rebuilt(run.project.ledger, base, verdict), subject.skill);
  const version = top ? versionOf(skill, top.candidate) : active;
  await discover(run, baseline, version);
  const notes = top
    ? [`It went on from ${top.candidate}, which still waits in the queue.`]
    : (await recordMeasurement(run, subject, active.side, own, "eval")).notes;
  // Said at once, since the improver is about to be held to the description.
  if (triggersOf(version.side, own)?.recall === 0) {
    run.emit({
      type: "note",
      level: "warning",
      message: `${subject.skill.name} was never loaded, so only its description will be changed.`,
    });
  }
  return { baseline, version, waiting, failing: failingCases(baseline, version, "regression"), notes };
}

/** The bounded loop: one proposal for each attempt, and on from every change that the gate accepts. */
export async function improve(run: Run, improver: Improver, start: Start): Promise<Looped> {
  const { project } = run;
  const { baseline } = start;
  const { attempts } = project.config.budget;
  const setbacks = setbacksOf(new History(run.history), baseline.subject, baseline.neighbours);
  const cases = baseline.subject.suite.cases.filter((each) => each.set === "regression");
  const ending: Ending = {
    reason: `All ${plural(attempts, "attempt")} were used.`,
    failures: [],
    verdicts: [],
    gaveUp: false,
  };
  let { version } = start;
  let outage = false;

  for (let attempt = 1; ; attempt++) {
    const brief = briefOf(project, baseline, version, setbacks);
    ending.failures = brief.failures;
    if (brief.failures.length === 0 || attempt > attempts || run.stopped) break;
    await measureWithout(run, baseline);

    const reply = await askImprover(run, improver, brief, attempt);
    if ("fault" in reply || "giveUp" in reply) {
      outage = "fault" in reply && !run.stopped;
      ending.gaveUp = "giveUp" in reply;
      ending.reason =
        "fault" in reply ? `The improver failed: ${reply.fault}` : `The improver gave up: ${reply.giveUp}`;
      break;
    }
    if ("unusable" in reply) {
      ending.reason = `All ${plural(attempts, "attempt")} were used. ${reply.unusable}`;
      continue;
    }

    const { proposal } = reply;
    const stack = [...start.waiting, ...ending.verdicts].filter(({ verdict }) => isQueued(verdict));
    const queued = stack.map(({ proposal }) => ({ proposal, version: null, reason: "It is already in the skill." }));
    const vetting = vetProposal({ ...brief, proposal, cases, earlier: [...barred(setbacks), ...queued] });
    const submitted = await submit(run, baseline, version, {
      author: "improver",
      why: proposal.why,
      proposal,
      vetting,
      attempt,
    });
    ending.verdicts.push(submitted.record);
    if (submitted.version && isQueued(submitted.record.verdict)) {
      version = submitted.version;
      await discover(run, baseline, version);
    } else setbacks.push(setbackOf(submitted.record));
  }
  return conclude(run, start, version, ending, outage);
}

async function askImprover(
  run: Run,
  improver: Improver,
  brief: Brief,
  attempt: number,
): Promise<ImproverReply | { fault: string }> {
  const skill = brief.skill.name;
  const seconds = improverRole(run.project.config).timeout ?? ROLE_TIMEOUT;
  run.emit({ type: "phase", skill, phase: "propose" });
  const result = await run.dispatcher.ask(skill, `propose ${attempt} ${brief.skill.version}`, seconds, (call) =>
    improver.propose(brief, call),
  );
  if (!result.ok) return { fault: result.fault.message };
  const reply = result.value;
  if ("proposal" in reply) run.emit({ type: "proposal", skill, attempt, ...reply.proposal });
  if ("unusable" in reply)
    run.emit({
      type: "note",
      level: "info",
      message: `${skill}: attempt ${attempt} gave no proposal. ${reply.unusable}`,
    });
  return reply;
}

function conclude(
  run: Run,
  { baseline, waiting, notes }: Start,
  version: Version,
  ending: Ending,
  outage: boolean,
): Looped {
  const { skill, bindings } = baseline.subject;
  const unmeasured = baseline.own.filter((cell) => !isMeasured(version.side, cell));
  const unjudged = version === baseline.active && ending.verdicts.some((record) => record.verdict === "inconclusive");
  const stopped = run.stopped ?? (outage || unjudged || unmeasured.length > 0 ? "outage" : null);
  if (stopped) run.incomplete = true;
  run.emit({ type: "phase", skill: skill.name, phase: "done" });

  const ungraded = baseline.own.every((cell) => rateOf(version.side, cell) === null);
  const unfinished = ending.failures.length > 0 || unmeasured.length > 0 || ungraded;
  const unknown =
    unmeasured.length > 0
      ? `Errors left ${listed([...new Set(unmeasured.map((cell) => cell.name.case))])} unmeasured.`
      : "No trial could be graded, so nothing is known of the skill. Add checks that this agent can pass or fail.";
  const reason = run.stopped ? STOPPED[run.stopped] : ending.failures.length > 0 ? ending.reason : unknown;
  const handoff = unfinished ? handoffOf(baseline, version, { ...ending, reason }) : null;
  const outcome = version.candidate ? "queued" : unfinished ? "handoff" : "nothing-to-fix";
  const hidden = unfinished ? [] : failingCases(baseline, version, "heldout");
  const remark = `Held-out cases still fail (${listed(hidden)}), and the improver may not see them. Write a regression case like them.`;

  const candidates = ending.verdicts.map((record) => record.candidate);
  if (unmeasured.length < baseline.own.length) {
    run.record({
      type: "loop",
      run: run.id,
      skill: skill.name,
      outcome,
      bindings: run.bound(bindings),
      version: version.skill.version,
      stopped,
      candidates,
      handoff,
    });
  }
  return {
    skill: skill.name,
    outcome,
    handoff,
    stopped,
    notes: hidden.length > 0 ? [...notes, remark] : notes,
    verdicts: [...waiting, ...ending.verdicts],
  };
}

function failingCases({ own }: Baseline, { side }: Version, set: string): string[] {
  return [
    ...new Set(own.filter((cell) => cell.name.set === set && isFailing(side, cell)).map((cell) => cell.name.case)),
  ];
}
