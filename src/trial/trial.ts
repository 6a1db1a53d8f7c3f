import type { Agent, Transcript } from "../core/agent.js";
import { type Call, type Fault, tokensOf } from "../core/call.js";
import type { Arm } from "../core/evidence.js";
import type { Grade } from "../core/grade.js";
import type { Model } from "../core/model.js";
import type { Skill } from "../core/skill.js";
import type { Case, SuiteSettings } from "../core/suite.js";
import { grade } from "../grade/grade.js";
import type { SandboxSource } from "../workspace/sandbox.js";
import { openWorkspace } from "../workspace/workspace.js";
import { writtenFiles } from "../workspace/written.js";
import { withDeadline } from "./deadline.js";

/** Plain data, so that any executor can run it. */
export interface TrialSpec {
  /** The skill whose suite holds the case. */
  skill: string;
  case: Case;
  settings: SuiteSettings;
  arm: Arm;
  /** The skills that the agent gets. */
  skills: Skill[];
}

export type TrialResult = {
  /** The agent's own tokens and time, without the judge's and the checks'. */
  agentTokens: number;
  ms: number;
  model: string | null;
} & ({ transcript: Transcript; grade: Grade } | { fault: Fault | { kind: "timeout"; message: string } });

/** What runs and grades trials on this machine. */
export interface Bench {
  root: string;
  sandbox: SandboxSource;
  agent: Agent;
  judge: Model | null;
  /** Seconds for the agent, for one `run` or `module` check, and for the judge. */
  timeouts: { agent: number; check: number; judge: number };
}

export async function runTrial(bench: Bench, spec: TrialSpec, { signal, meter }: Call): Promise<TrialResult> {
  const { root, sandbox, agent, judge, timeouts } = bench;
  const { case: testCase, settings, skills } = spec;
  const workspace = openWorkspace({ root, files: testCase.files, sandbox, network: settings.network });
  const measured = { agentTokens: 0, ms: 0, model: null as string | null };
  const agentMeter: Call["meter"] = {
    claim: () => meter.claim(),
    charge(charge) {
      measured.agentTokens += tokensOf(charge.usage);
      measured.model = charge.answered ?? measured.model;
      meter.charge(charge);
    },
  };
  try {
    const started = performance.now();
    const run = await withDeadline(signal, timeouts.agent, (signal) =>
      agent.run(
        { input: testCase.input, followUps: testCase.followUps, skills, settings, workspace },
        { signal, meter: agentMeter },
      ),
    );
    measured.ms = Math.round(performance.now() - started);
    if (run === "late") {
      return { ...measured, fault: { kind: "timeout", message: `The agent did not finish in ${timeouts.agent} s.` } };
    }
    if (!run.ok) return { ...measured, fault: run.fault };

    const transcript = { ...run.value, ...writtenFiles(workspace, testCase.files) };
    const armSkills = skills.map((skill) => skill.name);
    const underTest = { case: testCase, skill: spec.skill, installed: armSkills.includes(spec.skill), armSkills };
    // Each check has its own limit, at which it fails. This one is for a judge that never answers.
    const seconds =
      timeouts.check * (1 + testCase.checks.filter(({ kind }) => kind === "run" || kind === "module").length) +
      timeouts.judge;
    const graded = await withDeadline(signal, seconds, (signal) =>
      grade({ ...underTest, transcript, workspace, settings, root, judge, seconds: timeouts.check }, { signal, meter }),
    );
    if (graded === "late") {
      return {
        ...measured,
        fault: { kind: "timeout", message: `The checks did not finish in ${seconds} s.` },
      };
    }
    return graded.ok ? { ...measured, transcript, grade: graded.value } : { ...measured, fault: graded.fault };
  } finally {
    workspace.remove();
  }
}
