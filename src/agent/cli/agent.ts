import { mkdirSync, rmSync } from "node:fs";
import { devNull } from "node:os";
import { dirname, join, resolve } from "node:path";
import type { Agent, AgentTask, Transcript } from "../../core/agent.js";
import { addUsage, type Call, type Fault, fault, type Meter, NO_USAGE, ok, type Result } from "../../core/call.js";
import type { AgentSettings } from "../../core/config.js";
import { cutMiddle, oneLine, printable } from "../../core/text.js";
import { withoutKey } from "../../model/key.js";
import { cleanEnvironment } from "../../workspace/environment.js";
import { type ProcessResult, resolveCommand, runProcess } from "../../workspace/process.js";
import type { Sandbox } from "../../workspace/sandbox.js";
import { SKILLS_FOLDER, withoutTemporaryPaths } from "../../workspace/workspace.js";
import { missingProgram } from "../missing-program.js";
import { modelMayLoad, systemPrompt } from "../prompt.js";
import { openBridge } from "./bridge.js";
import type { Account, Cli, Trial } from "./cli.js";
import { Relay } from "./relay.js";
import type { Reply } from "./reply.js";
import { offerSkills } from "./skills.js";
import { serveTools } from "./tools.js";
import { stepsOf } from "./transcript.js";

export interface CliContext {
  root: string;
  sandbox: Sandbox;
}

const DEFAULT_TURNS = 20;
const ABORTED = fault("aborted", "The trial was stopped.");
/** What no later trial would get past: no login, or a release that does not take our flags. */
const BROKEN_SETUP =
  /not (logged|signed) in|\/login|(log|sign) in again|unknown option|unexpected argument|error loading config|unknown (configuration )?field/i;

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

    const ran = await runProcess({ command: [...program, ...args], cwd, env, input, signal });
    const stdout = ran.stdout.replaceAll(skillsFolder, resolve(cwd, SKILLS_FOLDER));
    const account = cli.read(withoutTemporaryPaths(stdout, cwd));
    const replies = relay.replies();
    charge(meter, replies, account);

    const end = audit?.(account) ?? relay.stopped ?? endOf(account, replies, relay, ran);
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

  function charge(meter: Meter, replies: Reply[], account: Account): void {
    const last = replies.at(-1);
    if (!last) return;
    meter.charge({
      model: settings.model ?? last.model ?? cli.program,
      answered: last.model,
      usage: replies.map((reply) => reply.usage).reduce(addUsage, NO_USAGE),
      // A CLI knows only its own vendor's prices.
      usd: settings.baseUrl ? undefined : account.usd,
    });
  }

  function endOf(account: Account, replies: Reply[], relay: Relay, ran: ProcessResult): Transcript["end"] | Fault {
    const missing = missingProgram(ran);
    if (missing) {
      return {
        kind: "fatal",
        message: `${cli.name} cannot start: ${missing} Install ${cli.package}, or set \`command\`.`,
      };
    }
    // An answer that no model gave, such as a built-in command's, is not the agent's work.
    if (!relay.failure && replies.length > 0) {
      const end = replies.at(-1)?.stop ?? account.end;
      if (end && end !== "failed") return end;
    }
    const text = withoutKey(account.output || ran.stderr.trim() || ran.stdout.trim(), cli.destination.key);
    const said = printable(oneLine(cutMiddle(text.replaceAll(/127\.0\.0\.1:\d+\/\w+/g, "relay"), 400), 400));
    if (replies.length === 0 && !relay.failure && BROKEN_SETUP.test(text)) {
      return { kind: "fatal", message: `${cli.name} cannot run: ${said}` };
    }
    const message =
      relay.failure ?? `${cli.name} gave no answer (exit code ${ran.exitCode})${said ? `: ${said}` : "."}`;
    return { kind: "outage", message };
  }

  return { run, parallel: cli.parallel, close: async () => {} };
}
