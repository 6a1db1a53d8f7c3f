import type { Agent, AgentTask, Step, Transcript } from "../core/agent.js";
import { fault, ok, type Result } from "../core/call.js";
import type { AgentSettings } from "../core/config.js";
import type { Skill } from "../core/skill.js";
import { cutMiddle, oneLine } from "../util/text.js";
import { type ProcessResult, resolveCommand, runProcess } from "../workspace/process.js";
import { startFailure } from "../workspace/start-failure.js";
import { withoutTemporaryPaths } from "../workspace/workspace.js";
import { type CommandAnswer, readAnswer } from "./command-answer.js";

const NO_LOGIN = /not (logged|signed) in|please (run \S*\s?)?\/?log ?in|(invalid|incorrect|missing) api[ _-]?key/i;
/** An answer may well discuss logins, so a program that succeeds must say this and little else. */
const ONLY_NO_LOGIN = /^(error:? *)?(you are )?(not logged in|invalid api key)( *[^\w\s].{0,100})?$/i;

/** Runs the owner's program once for each trial. It is their own code, so it gets their environment and no sandbox. */
export function commandAgent(settings: AgentSettings, { root }: { root: string }): Agent {
  const command = resolveCommand(root, settings.command ?? []);
  return {
    async run(task, { signal, meter }) {
      const aborted = fault("aborted", "The agent's command was stopped.");
      if (signal.aborted) return aborted;
      const refusal = await meter.claim();
      if (refusal) return { ok: false, fault: refusal };

      const cwd = task.workspace.path();
      const input = `${JSON.stringify(requestOf(task, root))}\n`;
      const result = await runProcess({ command, cwd, env: { ...process.env, PWD: cwd }, input, signal });
      const answer = readAnswer(withoutTemporaryPaths(result.stdout, cwd));
      meter.charge({
        model: settings.model ?? "command",
        answered: answer.model,
        usage: answer.usage,
        usd: answer.usd ?? (settings.model ? undefined : 0),
      });
      if (signal.aborted) return aborted;
      return faultOf(result) ?? ok(transcriptOf(task, answer, settings));
    },
    close: async () => {},
  };
}

function requestOf({ input, skills, settings, workspace }: AgentTask, root: string) {
  const folders = workspace.install(skills);
  const runnable = <T extends { command: string[] }>(items: T[]) =>
    items.map((item) => ({ ...item, command: resolveCommand(root, item.command) }));
  return {
    input,
    skills: skills.map(({ name, description }) => ({ name, description, path: folders[name] })),
    ...(settings.tools.length > 0 && { tools: runnable(settings.tools) }),
    ...(settings.mcp.length > 0 && { mcp: runnable(settings.mcp) }),
  };
}

function faultOf(result: ProcessResult): Result<never> | null {
  const { exitCode, stdout, stderr } = result;
  const missing = startFailure(result);
  if (missing) return fault("fatal", `The agent's command cannot start: ${missing} Check \`agent.command\`.`);
  const isAnswer = exitCode === 0 && stdout.trim() !== "";
  const lines = isAnswer ? [stdout.trim()] : `${stderr}\n${stdout}`.split("\n");
  const noLogin = lines.find((line) => (isAnswer ? ONLY_NO_LOGIN : NO_LOGIN).test(line));
  if (noLogin) return fault("fatal", `The agent's command is not logged in: ${oneLine(withoutKeys(noLogin), 200)}`);
  if (exitCode === 0) return null;
  const ending = exitCode === null ? "was killed" : `exited with code ${exitCode}`;
  const said = oneLine(cutMiddle(withoutKeys(stderr.trim() || stdout.trim()), 400), 400);
  return fault("outage", `The agent's command ${ending}${said ? `: ${said}` : "."}`);
}

/** Faults are stored in the ledger, and a failing program may print its key. */
function withoutKeys(text: string): string {
  return Object.entries(process.env)
    .filter(([name, value = ""]) => /KEY|TOKEN|SECRET|PASSWORD/i.test(name) && value.length >= 8)
    .reduce((rest, [name, value = ""]) => rest.replaceAll(value, () => `$${name}`), text);
}

/** A program is given each skill's name and its path, and may report either. */
function nameOf(used: string, skills: Skill[]): string {
  const last = used
    .replace(/[/\\](SKILL\.md)?$/i, "")
    .split(/[/\\:]/)
    .at(-1);
  return skills.find(({ name }) => name === last)?.name ?? used;
}

function transcriptOf(task: AgentTask, answer: CommandAnswer, settings: AgentSettings): Transcript {
  const loaded = answer.skillsUsed && [...new Set(answer.skillsUsed.map((used) => nameOf(used, task.skills)))];
  const declared = (name: string) => task.settings.tools.find((tool) => tool.name === name)?.readOnly;
  const steps: Step[] = [
    ...(loaded ?? []).map((name): Step => ({ type: "skill", name })),
    ...(answer.toolCalls ?? []).map(
      (call): Step => ({ type: "tool", ...call, readOnly: declared(call.name) ?? call.readOnly }),
    ),
  ];
  return {
    input: task.input,
    steps,
    output: answer.output,
    end: "finished",
    loaded,
    chose: settings.loading === "on-demand",
    toolsReported: answer.toolCalls !== null,
  };
}
