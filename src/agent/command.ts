import type { Agent, AgentTask, Step } from "../core/agent.js";
import { type Call, fault, ok, type Result } from "../core/call.js";
import type { AgentSettings } from "../core/config.js";
import type { Skill } from "../core/skill.js";
import type { McpServer } from "../core/suite.js";
import { cutMiddle, oneLine } from "../util/text.js";
import { withoutValues } from "../workspace/environment.js";
import { type ProcessResult, resolveCommand, runProcess } from "../workspace/process.js";
import { placeOf } from "../workspace/skill-folders.js";
import { startFailure } from "../workspace/start-failure.js";
import { withoutTemporaryPaths } from "../workspace/workspace.js";
import { type CommandAnswer, readAnswer } from "./command-answer.js";
import { AT_LIMIT, limitFault, NO_LOGIN } from "./complaints.js";
import { ABORTED, converse, type Exchange } from "./conversation.js";
import { filledServers } from "./toolbox.js";

/** An answer may well discuss logins or limits, so a program that succeeds must say this and little else. */
const ONLY_COMPLAINS =
  /^(error:? *)?((you are )?(not logged in|invalid api key)( *[^\w\s].{0,100})?|you['’]ve hit your [\w -]{0,30}limit [·∙] resets .{0,60})$/i;

/** Runs the owner's program for each turn of a trial. It is their own code, so it gets their environment and no sandbox. */
export function commandAgent(settings: AgentSettings, { root }: { root: string }): Agent {
  const command = resolveCommand(root, settings.command ?? []);

  async function answer(task: AgentTask, request: Request, { signal, meter }: Call): Promise<Result<Exchange>> {
    if (signal.aborted) return ABORTED;
    const refusal = await meter.claim();
    if (refusal) return { ok: false, fault: refusal };

    const cwd = task.workspace.path();
    const input = `${JSON.stringify(request)}\n`;
    const result = await runProcess({ command, cwd, env: { ...process.env, PWD: cwd }, input, signal });
    const answer = readAnswer(withoutTemporaryPaths(result.stdout, cwd));
    meter.charge({
      model: settings.model ?? "command",
      answered: answer.model,
      usage: answer.usage,
      usd: answer.usd ?? (settings.model ? undefined : 0),
    });
    if (signal.aborted) return ABORTED;
    return faultOf(result) ?? ok({ input: request.input, ...exchangeOf(task, answer, settings) });
  }

  return {
    async run(task, call) {
      const servers = filledServers(task.settings);
      if (!servers.ok) return servers;
      const given = equipmentOf(task, servers.value, root);
      return converse(task, (input, earlier) => {
        const history = earlier.flatMap(({ input, output }) => [
          { role: "user", content: input },
          { role: "assistant", content: output },
        ]);
        return answer(task, { input, ...(history.length > 0 && { history }), ...given }, call);
      });
    },
    close: async () => {},
  };
}

type Request = { input: string } & Record<string, unknown>;

function equipmentOf({ skills, settings, workspace }: AgentTask, servers: McpServer[], root: string) {
  const folders = workspace.install(skills);
  const runnable = <T extends { command: string[] }>(items: T[]) =>
    items.map((item) => ({
      ...item,
      command: item.command.length > 0 ? resolveCommand(root, item.command) : undefined,
    }));
  return {
    skills: skills.map(({ name, description }) => ({ name, description, path: folders[name] })),
    ...(settings.tools.length > 0 && { tools: runnable(settings.tools) }),
    ...(servers.length > 0 && { mcp: runnable(servers) }),
  };
}

function faultOf(result: ProcessResult): Result<never> | null {
  const { exitCode, stdout, stderr } = result;
  const missing = startFailure(result);
  if (missing) return fault("fatal", `The agent's command cannot start: ${missing} Check \`agent.command\`.`);
  const isAnswer = exitCode === 0 && stdout.trim() !== "";
  const lines = isAnswer
    ? [stdout.trim()].filter((line) => ONLY_COMPLAINS.test(line))
    : `${stderr}\n${stdout}`.split("\n");
  const [noLogin, atLimit] = [NO_LOGIN, AT_LIMIT].map((words) => {
    const line = lines.find((line) => words.test(line));
    return line && oneLine(withoutKeys(line), 200);
  });
  if (atLimit) return { ok: false, fault: limitFault("The agent's command", atLimit) };
  if (noLogin) return fault("fatal", `The agent's command is not logged in: ${noLogin}`);
  if (exitCode === 0) return null;
  const ending = exitCode === null ? "was killed" : `exited with code ${exitCode}`;
  const said = oneLine(cutMiddle(withoutKeys(stderr.trim() || stdout.trim()), 400), 400);
  return fault("outage", `The agent's command ${ending}${said ? `: ${said}` : "."}`);
}

/** Faults are stored in the ledger, and a failing program may print its key. */
function withoutKeys(text: string): string {
  return withoutValues(
    text,
    Object.keys(process.env).filter((name) => /KEY|TOKEN|SECRET|PASSWORD/i.test(name)),
  );
}

/** A program is given each skill's name and its path, and may report either. */
function nameOf(used: string, skills: Skill[]): string {
  const folder = used.replaceAll("\\", "/").replace(/\/(SKILL\.md)?$/i, "");
  const byPath = skills.find((skill) => folder.endsWith(`/${placeOf(skill)}`));
  return (byPath ?? skills.find(({ name }) => name === folder.split(/[/:]/).at(-1)))?.name ?? used;
}

function exchangeOf(task: AgentTask, answer: CommandAnswer, settings: AgentSettings): Omit<Exchange, "input"> {
  const loaded = answer.skillsUsed && [...new Set(answer.skillsUsed.map((used) => nameOf(used, task.skills)))];
  const declared = (name: string) => task.settings.tools.find((tool) => tool.name === name)?.readOnly;
  const steps: Step[] = [
    ...(loaded ?? []).map((name): Step => ({ type: "skill", name })),
    ...(answer.toolCalls ?? []).map(
      (call): Step => ({ type: "tool", ...call, readOnly: declared(call.name) ?? call.readOnly }),
    ),
  ];
  return {
    steps,
    output: answer.output,
    end: "finished",
    loaded,
    chose: settings.loading === "on-demand",
    toolsReported: answer.toolCalls !== null,
  };
}
