import { mkdirSync, rmSync } from "node:fs";
import { devNull } from "node:os";
import { dirname, join, resolve } from "node:path";
import type { Agent, AgentTask, Transcript } from "../../core/agent.js";
import { addUsage, type Call, fault, type Meter, ok, type Result } from "../../core/call.js";
import type { AgentSettings } from "../../core/config.js";
import { cleanEnvironment } from "../../workspace/environment.js";
import { resolveCommand, runProcess } from "../../workspace/process.js";
import type { Sandbox } from "../../workspace/sandbox.js";
import { SKILLS_FOLDER, withoutTemporaryPaths } from "../../workspace/workspace.js";
import { modelMayLoad, systemPrompt } from "../prompt.js";
import { openBridge } from "./bridge.js";
import type { Cli, Trial } from "./cli.js";
import { endOf } from "./ending.js";
import { Relay } from "./relay.js";
import { offerSkills } from "./skills.js";
import { serveTools } from "./tools.js";
import { stepsOf } from "./transcript.js";

export interface CliContext {
  root: string;
  sandbox: Sandbox;
}

const DEFAULT_TURNS = 20;
const ABORTED = fault("aborted", "The trial was stopped.");

/** Runs an agent CLI once for each trial, in a home of its own, with its model calls passing through a relay. */
export function cliAgent(cli: Cli, settings: AgentSettings, { root, sandbox }: CliContext): Agent {
  const program = resolveCommand(root, settings.command ?? [cli.program]);
  const inline = settings.loading === "inline";
  const maxTurns = settings.maxTurns ?? DEFAULT_TURNS;
  const calledIn = ({ skills, input }: AgentTask) => skills.filter((skill) => cli.calls(input, skill));

  async function run(task: AgentTask, call: Call): Promise<Result<Transcript>> {
    if (call.signal.aborted) return ABORTED;
    const home = join(dirname(task.workspace.path()), "cli");
    const over = new AbortController();
    const stop = () => over.abort();
    call.signal.addEventListener("abort", stop);
    const bridge = await openBridge();
    try {
      const relay = new Relay(cli.destination, call.meter, maxTurns);
      const { builtinTools } = task.settings;
      const trial: Trial = {
        ...task,
        program,
        home,
        // The CLI itself is outside the sandbox, so its git must not read a repository that the model can write.
        env: { ...cleanEnvironment(), HOME: home, USERPROFILE: home, TMPDIR: join(home, "tmp"), GIT_DIR: devNull },
        offered: inline ? [] : task.skills,
        instructions: inline && task.skills.length > 0 ? systemPrompt(task.skills, "inline", calledIn(task)[0]) : "",
        files: builtinTools.includes("files"),
        shell: builtinTools.includes("shell") && sandbox.shell,
        maxTurns,
        bridge,
        modelUrl: bridge.serve("model", relay.route),
        signal: over.signal,
      };
      const result = await runTrial(trial, relay, call.meter);
      return call.signal.aborted ? ABORTED : result;
    } finally {
      call.signal.removeEventListener("abort", stop);
      stop();
      bridge.close();
      rmSync(home, { recursive: true, force: true, maxRetries: 3 });
    }
  }

  async function runTrial(trial: Trial, relay: Relay, meter: Meter): Promise<Result<Transcript>> {
    const { input, skills, workspace, home, signal } = trial;
    const cwd = workspace.path();
    const skillsFolder = join(home, cli.skillsFolder);
    mkdirSync(join(home, "tmp"), { recursive: true });
    offerSkills(skillsFolder, trial.offered);
    workspace.install(skills);

    const launch = await cli.prepare(trial);
    if (!launch.ok) return launch;
    const { args, env, audit } = launch.value;
    const tools = await serveTools(trial, launch.value.tools, root, (problem) => {
      relay.stopped ??= problem;
    });
    if (!tools.ok) return tools;

    const refusal = await meter.claim();
    if (refusal) return { ok: false, fault: refusal };
    const ran = await runProcess({ command: [...program, ...args], cwd, env, input, signal });
    const portable = (text: string): string =>
      withoutTemporaryPaths(text.replaceAll(skillsFolder, resolve(cwd, SKILLS_FOLDER)), cwd);
    const account = cli.read(portable(ran.stdout), portable(relay.lastRequest.toString()));
    const replies = relay.replies();
    const answered = replies.at(-1)?.model;
    // A wrapper or a managed setting can send the calls past the relay, and then only the CLI has counted them.
    const usage = replies.length > 0 ? replies.map((reply) => reply.usage).reduce(addUsage) : account.usage;
    // A CLI knows only its own vendor's prices.
    const usd = settings.baseUrl ? undefined : account.usd;
    if (usage) meter.charge({ model: settings.model ?? answered ?? cli.program, answered, usage, usd });

    const end = audit?.(account) ?? relay.stopped ?? endOf(cli, ran, account, replies, relay.failure);
    if (typeof end !== "string") return { ok: false, fault: end };
    const called = calledIn(trial);
    const given = skills
      .filter((skill) => called.includes(skill) || (inline && modelMayLoad(skill)))
      .map(({ name }) => name);
    return ok({
      input,
      ...stepsOf(account.actions, skills, given, tools.value),
      output: account.end === "finished" ? account.output : "",
      end,
      chose: !inline && called.length === 0,
      toolsReported: true,
    });
  }

  return { run, parallel: cli.parallel, close: async () => {} };
}
