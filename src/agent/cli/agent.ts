import { mkdirSync, rmSync } from "node:fs";
import { devNull } from "node:os";
import { dirname, join, resolve } from "node:path";
import type { Agent, AgentTask, Transcript } from "../../core/agent.js";
import { addUsage, type Call, type Meter, NO_USAGE, ok, type Result, type Usage } from "../../core/call.js";
import type { AgentSettings } from "../../core/config.js";
import { Throttle } from "../../model/throttle.js";
import { openTransport } from "../../model/transport.js";
import { cleanEnvironment } from "../../workspace/environment.js";
import { resolveCommand, runProcess } from "../../workspace/process.js";
import type { Sandbox } from "../../workspace/sandbox.js";
import { SKILLS_FOLDER } from "../../workspace/skill-folders.js";
import { withoutTemporaryPaths } from "../../workspace/workspace.js";
import { converse, DEFAULT_TURNS, untilOver } from "../conversation.js";
import { modelMayLoad, systemPrompt } from "../prompt.js";
import { openBridge } from "./bridge.js";
import type { Account, Cli, Trial } from "./cli.js";
import { endOf } from "./ending.js";
import { Relay } from "./relay.js";
import type { Reply } from "./reply.js";
import { offerSkills } from "./skills.js";
import { serveTools } from "./tools.js";
import { stepsOf } from "./transcript.js";

export interface CliContext {
  root: string;
  sandbox: Sandbox;
}

/** Runs an agent CLI for each turn of a trial, in a home of its own, with its model calls passing through a relay. */
export function cliAgent(cli: Cli, settings: AgentSettings, { root, sandbox }: CliContext): Agent {
  const program = resolveCommand(root, settings.command ?? [cli.program]);
  const inline = settings.loading === "inline";
  const maxTurns = settings.maxTurns ?? DEFAULT_TURNS;
  const upstream = { ...cli.destination, transport: openTransport(cli.destination.url), throttle: new Throttle() };

  async function run(task: AgentTask, call: Call, over: AbortSignal): Promise<Result<Transcript>> {
    const { input, skills } = task;
    const home = join(dirname(task.workspace.path()), "cli");
    const bridge = await openBridge();
    try {
      const relay = new Relay(upstream, call, maxTurns);
      const { builtinTools } = task.settings;
      const called = skills.find((skill) => cli.calls(input, skill));
      const trial: Trial = {
        ...task,
        program,
        home,
        // The CLI itself is outside the sandbox, so its git must not read a repository that the model can write.
        env: { ...cleanEnvironment(), HOME: home, USERPROFILE: home, TMPDIR: join(home, "tmp"), GIT_DIR: devNull },
        offered: inline ? [] : skills,
        instructions: inline && skills.length > 0 ? systemPrompt(skills, "inline", input, called) : "",
        files: builtinTools.includes("files"),
        shell: builtinTools.includes("shell") && sandbox.shell,
        maxTurns,
        bridge,
        modelUrl: bridge.serve("model", relay.route),
        signal: over,
      };
      return await runTrial(trial, relay, call.meter);
    } finally {
      bridge.close();
      rmSync(home, { recursive: true, force: true, maxRetries: 3 });
    }
  }

  async function runTrial(trial: Trial, relay: Relay, meter: Meter): Promise<Result<Transcript>> {
    const { skills, workspace, home, signal } = trial;
    const cwd = workspace.path();
    const skillsFolder = join(home, cli.skillsFolder);
    mkdirSync(join(home, "tmp"), { recursive: true });
    offerSkills(skillsFolder, trial.offered, cli.fillsFolders === true);
    workspace.install(skills);

    const launch = await cli.prepare(trial);
    if (!launch.ok) return launch;
    const { args, env, audit } = launch.value;
    const tools = await serveTools(trial, launch.value.tools, root, (problem) => {
      relay.stopped ??= problem;
    });
    if (!tools.ok) return tools;
    const portable = (text: string): string =>
      withoutTemporaryPaths(text.replaceAll(skillsFolder, resolve(cwd, SKILLS_FOLDER)), cwd);
    const charge = charger(meter);

    return converse(trial, async (input, earlier) => {
      const refusal = await relay.begin();
      if (refusal) return { ok: false, fault: refusal };
      const before = relay.lastRequest.toString();
      const ran = await runProcess({ command: [...program, ...args(earlier.length > 0)], cwd, env, input, signal });
      const account = cli.read(portable(ran.stdout), portable(relay.lastRequest.toString()), before);
      const replies = relay.replies();
      charge(account, replies);

      const end = audit?.(account) ?? relay.stopped ?? endOf(cli, ran, account, replies, relay.failure);
      if (typeof end !== "string") return { ok: false, fault: end };
      const called = skills.filter((skill) => cli.calls(input, skill));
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
    });
  }

  /** Gives a function that charges one turn of a trial. */
  function charger(meter: Meter): (account: Account, replies: Reply[]) => void {
    const paid = { usage: NO_USAGE, usd: 0 };
    return (account, replies) => {
      const answered = replies.at(-1)?.model;
      const reported = account.usage && cli.sumsUsage ? since(paid.usage, account.usage) : account.usage;
      // A wrapper or a managed setting can send the calls past the relay, and then only the CLI has counted them.
      const usage = replies.length > 0 ? replies.map(({ usage }) => usage).reduce(addUsage) : reported;
      // A CLI knows only its own vendor's prices.
      const usd = settings.baseUrl || account.usd === undefined ? undefined : Math.max(0, account.usd - paid.usd);
      if (usage) meter.charge({ model: settings.model ?? answered ?? cli.program, answered, usage, usd });
      Object.assign(paid, { usage: account.usage ?? paid.usage, usd: account.usd ?? paid.usd });
    };
  }

  return {
    run: (task, call) => untilOver(call.signal, (over) => run(task, call, over)),
    parallel: cli.parallel,
    close: async () => upstream.transport.close(),
  };
}

function since(before: Usage, now: Usage): Usage {
  const more = (kind: keyof Usage) => Math.max(0, now[kind] - before[kind]);
  return { input: more("input"), output: more("output"), cacheRead: more("cacheRead"), cacheWrite: more("cacheWrite") };
}
