import type { Agent, AgentTask, Step, Transcript } from "../core/agent.js";
import { type Call, ok, type Result } from "../core/call.js";
import type { AgentSettings } from "../core/config.js";
import type { Message, Model, ToolRequest } from "../core/model.js";
import { cutMiddle, listed } from "../util/text.js";
import type { SandboxSource } from "../workspace/sandbox.js";
import { sandboxOf } from "../workspace/workspace.js";
import { ABORTED, converse, DEFAULT_TURNS, MAX_RESULT_CHARS, untilOver } from "./conversation.js";
import { calledBy, calledSection, modelMayLoad, systemPrompt } from "./prompt.js";
import { LOAD_SKILL, skillTools } from "./skill-tools.js";
import { refused, type ToolAnswer } from "./tool.js";
import { openToolbox, type Toolbox } from "./toolbox.js";
import { fileTools, shellTool } from "./workspace-tools.js";

/** What lasts from one turn of the user's to the next. */
interface Session {
  system: string;
  tools: Toolbox;
  messages: Message[];
}

/** MCP allows names that providers refuse. */
const nameOf = (name: string) => name.replace(/[^\w-]/g, "_").slice(0, 64);

export function builtinAgent(
  model: Model,
  settings: AgentSettings,
  { root, sandbox }: { root: string; sandbox: SandboxSource },
): Agent {
  const onDemand = settings.loading === "on-demand";

  async function run(task: AgentTask, call: Call, over: AbortSignal): Promise<Result<Transcript>> {
    const { input: first, followUps = [], settings: suite, workspace } = task;
    const called = [first, ...followUps].map((input) => calledBy(input, task.skills));
    const skills = task.skills.filter((skill) => called.includes(skill) || modelMayLoad(skill));
    const shell = suite.builtinTools.includes("shell") && (await sandboxOf(sandbox)).shell;
    const ours = [
      ...(suite.builtinTools.includes("files") ? fileTools(workspace, skills) : []),
      ...(shell ? [shellTool(workspace, skills)] : []),
      ...skillTools(skills, onDemand),
    ];
    const tools = await openToolbox(suite, ours, { root, signal: over, nameOf });
    if (!tools.ok) return tools;
    const system = systemPrompt(skills, settings.loading, first, called[0]);
    const session: Session = { system, tools: tools.value, messages: [] };

    return converse(task, async (input, { length: turn }) => {
      const asked = called[turn];
      const text = asked && turn > 0 ? `${calledSection(asked, input)}\n\n${input}` : input;
      session.messages.push({ role: "user", text });
      const given = skills.filter((skill) => skill === asked || (!onDemand && modelMayLoad(skill)));
      const done = await answer(
        session,
        given.map(({ name }) => name),
        call,
      );
      return done.ok ? ok({ input, ...done.value, chose: onDemand && !asked, toolsReported: true }) : done;
    });
  }

  /** Calls the model and its tools until it answers without one. */
  async function answer({ system, tools, messages }: Session, loaded: string[], call: Call) {
    const definitions = [...tools].map(([name, { description, parameters }]) => ({ name, description, parameters }));
    const steps: Step[] = [];
    const thinking: NonNullable<Transcript["thinking"]> = [];
    const ending = (end: Transcript["end"], output: string) =>
      ok({ steps, output, end, loaded, ...(thinking.length > 0 && { thinking }) });

    for (let turn = 0; turn < (settings.maxTurns ?? DEFAULT_TURNS); turn++) {
      const request = { system, messages: [...messages], ...(tools.size > 0 && { tools: definitions }) };
      const reply = await model.complete(request, call);
      if (!reply.ok) return reply;
      const { message, stop, thinking: thought } = reply.value;
      if (thought) thinking.push({ after: steps.length, text: cutMiddle(thought, MAX_RESULT_CHARS) });
      if (stop === "cut-off") return ending("limit", message.text);
      if (stop === "refusal") return ending("refusal", message.text);
      // Providers refuse a conversation that holds an empty message.
      const isEmpty = !message.text.trim() && message.toolRequests.length === 0;
      messages.push(isEmpty ? { role: "assistant", text: "(no answer)", toolRequests: [] } : message);
      if (message.toolRequests.length === 0) return ending("finished", message.text);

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
    run: (task, call) =>
      // Only a server outlives its call, and a signal for each trial shows in the cost of a large run.
      task.settings.mcp.length > 0
        ? untilOver(call.signal, (over) => run(task, call, over))
        : run(task, call, call.signal),
    parallel: model.parallel,
    close: async () => {},
  };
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
