import { addUsage, NO_USAGE } from "../../core/call.js";
import type { Message, ModelReply, ModelRequest, ToolDefinition, ToolRequest } from "../../core/model.js";
import { canonical } from "../../util/hash.js";
import { splitThinking } from "../thinking.js";
import type { Generation, Prompt } from "./engine.js";
import type { Turn } from "./llama.js";

/** A tool's arguments must not be cut short by a limit that was chosen for short answers. */
const FEWEST_CHOICE_TOKENS = 128;
const CHOOSE =
  'Choose the next step, as JSON: {"tool": its name, "arguments": {...}}, or {"tool": null} to answer now.';

type Generate = (prompt: Omit<Prompt, "temperature">) => Promise<Generation>;

/**
 * With tools, the model first makes a constrained choice between calling one and answering. The answer is then written
 * freely, because a small model writes badly inside a JSON string.
 */
export async function chat(
  { system, messages, tools = [], schema }: ModelRequest,
  maxTokens: number,
  generate: Generate,
): Promise<Omit<ModelReply, "model">> {
  let usage = NO_USAGE;
  const reply = (stop: ModelReply["stop"], text: string, toolRequests: ToolRequest[] = []) => ({
    message: { role: "assistant" as const, text, toolRequests },
    stop,
    usage,
  });

  if (tools.length) {
    const choice = await generate({
      system: `${system}\n\nTools:\n${tools.map(describe).join("\n")}`.trimStart(),
      turns: turnsOf([...messages, { role: "user", text: CHOOSE }]),
      schema: forGrammar({
        oneOf: [...tools.map(callSchema), { type: "object", properties: { tool: { const: null } } }],
      }),
      maxTokens: Math.max(maxTokens, FEWEST_CHOICE_TOKENS),
    });
    usage = choice.usage;
    if (choice.cutOff) return reply("cut-off", "");
    const { tool, arguments: args } = JSON.parse(choice.text) as { tool: string | null; arguments?: unknown };
    if (tool !== null && !repeatsLastCall(messages, tool, args)) {
      return reply("tools", "", [{ id: `call-${messages.length}`, name: tool, args }]);
    }
  }
  const answer = await generate({ system, turns: answerTurns(messages), schema: forGrammar(schema), maxTokens });
  usage = addUsage(usage, answer.usage);
  const { text, thinking } = splitThinking(answer.text);
  return { ...reply(answer.cutOff ? "cut-off" : "end", text), ...(thinking !== undefined && { thinking }) };
}

function describe({ name, description, parameters }: ToolDefinition): string {
  return `- ${name}(${Object.keys(parameters.properties ?? {}).join(", ")}): ${description}`;
}

function callSchema({ name, parameters }: ToolDefinition) {
  return { type: "object", properties: { tool: { const: name }, arguments: { type: "object", ...parameters } } };
}

/** A small model copies its previous turn for ever, so asking for the same call twice running means that it is done. */
function repeatsLastCall(messages: Message[], name: string, args: unknown): boolean {
  const last = messages.findLast((message) => message.role === "assistant")?.toolRequests.at(-1);
  return last?.name === name && canonical(last.args) === canonical(args);
}

/** Tools' results go before the request that they serve. Shown its own calls, a small model would copy them. */
function answerTurns(messages: Message[]): Turn[] {
  const at = messages.findLastIndex((message) => message.role === "user");
  const results = messages.slice(at + 1).filter((message) => message.role === "tool");
  return turnsOf([...messages.slice(0, at), ...results, ...messages.slice(at, at + 1)]);
}

/** Many chat templates have no role for tools, and insist that the user and the model take turns. */
function turnsOf(messages: Message[]): Turn[] {
  const turns: Turn[] = [];
  for (const message of messages) {
    if (message.role === "assistant") {
      const calls = message.toolRequests.map(({ name, args }) => `I used ${name} with ${JSON.stringify(args)}.`);
      turns.push({ type: "model", response: [[message.text, ...calls].join("\n").trim()] });
      continue;
    }
    const heading = message.role === "tool" ? `${message.isError ? "Error from" : "Result of"} ${message.name}:\n` : "";
    const last = turns.at(-1);
    if (last?.type === "user") last.text += `\n\n${heading}${message.text}`;
    else turns.push({ type: "user", text: `${heading}${message.text}` });
  }
  return turns;
}

/** The runtime's grammars know `oneOf` but not `anyOf`. For writing a value, the two are the same. */
function forGrammar(schema: unknown): unknown {
  if (Array.isArray(schema)) return schema.map(forGrammar);
  if (!schema || typeof schema !== "object") return schema;
  return Object.fromEntries(
    Object.entries(schema).map(([key, value]) => [
      key === "anyOf" && Array.isArray(value) ? "oneOf" : key,
      forGrammar(value),
    ]),
  );
}
