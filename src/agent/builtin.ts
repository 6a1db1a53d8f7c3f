import type { Agent, AgentTask, Step, Transcript } from "../core/agent.js";
import { type Call, fault, ok, type Result } from "../core/call.js";
import type { AgentSettings } from "../core/config.js";
import type { Message, Model, ToolRequest } from "../core/model.js";
import type { Skill } from "../core/skill.js";
import { cutMiddle, listed } from "../util/text.js";
import type { SandboxSource } from "../workspace/sandbox.js";
import { sandboxOf } from "../workspace/workspace.js";
import { commandTool } from "./command-tool.js";
import { modelMayLoad, systemPrompt } from "./prompt.js";
import { LOAD_SKILL, skillTools } from "./skill-tools.js";
import { refused, type Tool, type ToolAnswer } from "./tool.js";
import { fileTools, shellTool } from "./workspace-tools.js";

const DEFAULT_TURNS = 20;
const MAX_RESULT_CHARS = 50_000;
const ABORTED = fault("aborted", "The trial was stopped.");

/** By the name that the model is given. */
type Toolbox = Map<string, Tool>;

export function builtinAgent(
  model: Model,
  settings: AgentSettings,
  context: { root: string; sandbox: SandboxSource },
): Agent {
  const onDemand = settings.loading === "on-demand";

  async function run(task: AgentTask, call: Call, serversEnd: AbortSignal): Promise<Result<Transcript>> {
    const called = task.skills.find((skill) => /^\/(\S+)/.exec(task.input)?.[1] === skill.name);
    const skills = task.skills.filter((skill) => skill === called || modelMayLoad(skill));
    const tools = await openTools(task, skills, serversEnd);
    if (!tools.ok) return tools;
    const given = skills.filter((skill) => !onDemand || skill === called).map((skill) => skill.name);
    const system = systemPrompt(skills, settings.loading, called);
    const ended = await converse({ system, input: task.input, tools: tools.value, given }, call);
    return ended.ok ? ok({ ...ended.value, chose: onDemand && !called, toolsReported: true }) : ended;
  }

  async function openTools({ settings: suite, workspace }: AgentTask, skills: Skill[], serversEnd: AbortSignal) {
    const own = suite.tools.map((tool) => commandTool(tool, context.root));
    for (const server of suite.mcp) {
      const { mcpTools } = await import("./mcp.js");
      const started = await mcpTools(server, context.root, serversEnd);
      if (!started.ok) return started;
      own.push(...started.value);
    }
    const general = [
      ...(suite.builtinTools.includes("files") ? fileTools(workspace, skills) : []),
      ...(suite.builtinTools.includes("shell") && (await sandboxOf(context.sandbox)).shell
        ? [shellTool(workspace, skills)]
        : []),
    ];
    // A product's own `read_file` takes the place of ours.
    const kept = general.filter((tool) => !own.some(({ name }) => name === tool.name));
    return toolbox([...kept, ...own, ...skillTools(skills, onDemand)]);
  }

  async function converse(start: { system: string; input: string; tools: Toolbox; given: string[] }, call: Call) {
    const { system, input, tools } = start;
    const definitions = [...tools].map(([name, { description, parameters }]) => ({ name, description, parameters }));
    const messages: Message[] = [{ role: "user", text: input }];
    const steps: Step[] = [];
    const loaded = [...start.given];
    const ending = (end: Transcript["end"], output: string) => ok({ input, steps, output, end, loaded });

    for (let turn = 0; turn < (settings.maxTurns ?? DEFAULT_TURNS); turn++) {
      const request = { system, messages: [...messages], ...(tools.size > 0 && { tools: definitions }) };
      const reply = await model.complete(request, call);
      if (!reply.ok) return reply;
      const { message, stop } = reply.value;
      if (stop === "cut-off") return ending("limit", message.text);
      if (stop === "refusal") return ending("refusal", message.text);
      if (message.toolRequests.length === 0) return ending("finished", message.text);

      messages.push(message);
      if (message.text.trim()) steps.push({ type: "text", text: message.text });
      for (const asked of message.toolRequests) {
        const answer = await useTool(tools, asked, call.signal);
        if (call.signal.aborted) return ABORTED;
        if (!answer.ok) return answer;
        const { refused, loads = [] } = answer.value;
        const { name, readOnly } = tools.get(asked.name) ?? { name: asked.name, readOnly: true };
        // A skill's instructions are what is under test, so they are never cut.
        const isLoad = name === LOAD_SKILL && !refused;
        const text = isLoad ? answer.value.text : cutMiddle(answer.value.text, MAX_RESULT_CHARS);
        if (!isLoad) steps.push({ type: "tool", name, args: asked.args ?? {}, result: text, refused, readOnly });
        for (const skill of loads.filter((skill) => !loaded.includes(skill))) {
          loaded.push(skill);
          steps.push({ type: "skill", name: skill });
        }
        messages.push({ role: "tool", id: asked.id, name: asked.name, text: text || "(no output)", isError: refused });
      }
    }
    return ending("limit", "");
  }

  return {
    async run(task, call) {
      if (task.settings.mcp.length === 0) return run(task, call, call.signal);
      const servers = new AbortController();
      const stop = () => servers.abort();
      call.signal.addEventListener("abort", stop);
      try {
        const result = call.signal.aborted ? ABORTED : await run(task, call, servers.signal);
        return !result.ok && call.signal.aborted ? ABORTED : result;
      } finally {
        call.signal.removeEventListener("abort", stop);
        stop();
      }
    },
    parallel: model.parallel,
    close: async () => {},
  };
}

function toolbox(tools: Tool[]): Result<Toolbox> {
  const box: Toolbox = new Map();
  for (const tool of tools) {
    // MCP allows names that providers refuse.
    const name = tool.name.replace(/[^\w-]/g, "_").slice(0, 64);
    if (box.has(name)) return fault("fatal", `Two tools are named ${name}. Rename one in the suite or its MCP server.`);
    box.set(name, tool);
  }
  return ok(box);
}

async function useTool(tools: Toolbox, { name, args }: ToolRequest, signal: AbortSignal): Promise<Result<ToolAnswer>> {
  const tool = tools.get(name);
  if (!tool)
    return refused(`There is no tool named "${name}". The tools are: ${listed([...tools.keys()], 50) || "none"}.`);
  // Some servers send no arguments as an empty string.
  const given = args || {};
  if (typeof given !== "object" || Array.isArray(given)) return refused("The arguments must be a JSON object.");
  return tool.run(given as Record<string, unknown>, signal);
}
