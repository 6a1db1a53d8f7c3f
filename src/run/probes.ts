import type { Emit } from "../core/events.js";
import { criteriaOf } from "../core/grade.js";
import type { Model } from "../core/model.js";
import type { Probed } from "../core/studies.js";
import type { Case, Suite } from "../core/suite.js";
import { type Ask, probeCase } from "../grade/probe.js";
import { bindingsOf } from "../project/bindings.js";
import { failedCriteria, failureText, judgedSuite, probeKey, unprobed } from "../project/criteria.js";
import type { Project } from "../project/project.js";
import type { Dispatcher } from "../trial/dispatcher.js";
import { ROLE_TIMEOUT, type Roles } from "../trial/roles.js";
import { hashOf } from "../util/hash.js";
import { inLanes } from "../util/lanes.js";

const FAILURES_SHOWN = 3;

export interface Prober {
  project: Project;
  /** The run that pays. */
  id: string;
  roles: Pick<Roles, "model">;
  dispatcher: Pick<Dispatcher, "ask">;
  emit: Emit;
  /** Set by a command that lists the failed criteria itself. */
  quiet?: boolean;
}

/**
 * Gives a run's way to get a suite ready for trials: it probes the criteria that must gate and are new to this judge,
 * records what it finds, and returns the suite with them marked. A suite is probed once, however many skills it guards.
 * A criterion that an outage or a bound leaves unprobed makes its trials errors.
 */
export function suiteProber(prober: Prober): (suite: Suite, cases?: Case[]) => Promise<Suite> {
  const { project, roles } = prober;
  const begun = new Map<string, Promise<void>>();
  let judge: Promise<Model> | undefined;
  return async (suite, cases = suite.cases) => {
    const role = project.config.judge;
    const nameOf = (item: Case): string => `${suite.skill} ${suite.hash} ${item.id}`;
    const fresh = unprobed(project, suite, cases).filter((item) => !begun.has(nameOf(item)));
    if (role && fresh.length > 0) {
      judge ??= roles.model(role);
      const probing = judge.then((model) => probeCases(prober, model, suite, fresh));
      for (const item of fresh) begun.set(nameOf(item), probing);
    }
    await Promise.all(cases.map((item) => begun.get(nameOf(item))));
    return judgedSuite(project, suite);
  };
}

async function probeCases(prober: Prober, judge: Model, suite: Suite, cases: Case[]): Promise<void> {
  const { project, dispatcher, emit } = prober;
  const { config } = project;
  const criteria: Record<string, Probed> = {};
  const outages = new Set<string>();
  let done = 0;

  async function probe(item: Case): Promise<void> {
    const pending = criteriaOf(item).filter(({ probe }) => probe === "pending");
    const keys = pending.map((criterion) => probeKey(project, item, criterion));
    const ask: Ask = (name, work) =>
      dispatcher.ask(suite.skill, `probe ${name} ${hashOf(keys)}`, config.judge?.timeout ?? ROLE_TIMEOUT, work);
    const probed = await probeCase(judge, item, pending, suite.cases, ask);
    emit({ type: "progress", task: `Probing the judge on ${suite.skill}`, done: ++done, total: cases.length });
    if (probed.ok) for (const [index, key] of keys.entries()) criteria[key] = probed.value[index] as Probed;
    // What the judge said of a held-out case may quote it.
    else if (probed.fault.kind === "outage") outages.add(item.set === "heldout" ? "" : ` ${probed.fault.message}`);
  }
  try {
    await inLanes(cases, Math.min(config.concurrency, judge.parallel ?? config.concurrency), probe);
  } finally {
    // What was paid for is recorded even if a later call ends the run.
    if (Object.keys(criteria).length > 0) await record(prober, { ...suite, cases }, criteria);
  }
  const message = `Some criteria of ${suite.skill} could not be probed.${[...outages].sort().at(-1)}`;
  if (outages.size > 0) emit({ type: "note", level: "warning", message });
}

async function record(prober: Prober, suite: Suite, criteria: Record<string, Probed>): Promise<void> {
  const { project, id, emit, quiet } = prober;
  const { skill } = suite;
  const found = Object.values(criteria);
  const kept = found.filter(({ flaw }) => !flaw).length;
  const summary = `The judge passed the probes on ${kept} of ${found.length} criteria of ${skill}.`;
  project.ledger.append({
    type: "study",
    kind: "probes",
    run: id,
    skill,
    mode: "eval",
    bindings: await bindingsOf(project, project.skills.find(({ name }) => name === skill) ?? project.skill(skill)),
    summary,
    consulted: [],
    detail: { criteria },
  });
  if (quiet || kept === found.length) return;
  const named = failedCriteria(project, suite).filter(({ set }) => set === "regression");
  const message = [
    `${summary} The others do not gate; \`ratchet prepare ${skill}\` lists them.`,
    ...named.slice(0, FAILURES_SHOWN).map(failureText),
  ].join("\n");
  emit({ type: "note", level: "warning", message });
}
