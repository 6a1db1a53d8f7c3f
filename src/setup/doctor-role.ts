// Tries the model or the program of one role, as a run would use it.
import { existsSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import { type Charge, fault, type Result } from "../core/call.js";
import type { Role } from "../core/config.js";
import type { Message, Model, ModelReply, ToolDefinition } from "../core/model.js";
import { priceOf } from "../model/price.js";
import type { Project } from "../project/project.js";
import type { Roles } from "../trial/roles.js";
import { RatchetError } from "../util/errors.js";

/** A sentence for a good result, or a warning. Errors are thrown. */
export type Outcome = string | { warning: string };

/** `offered`: the role is tried with a tool, but no trial has one. */
export type ToolUse = "needed" | "offered" | "none";

const PING_SECONDS = 60;
/** A run waits out an overload for minutes. Someone at the terminal should hear of it sooner. */
const TRIES = 5;
const TOOL: ToolDefinition = {
  name: "look_up",
  description: "Gives today's word.",
  parameters: { type: "object", properties: { day: { type: "string" } } },
};

/** With no signal, nothing is called. */
export async function tryRole(
  { root, config }: Project,
  roles: Roles,
  role: Role,
  tools: ToolUse,
  signal: AbortSignal | null,
): Promise<Outcome> {
  if (role.provider === "command") return commandOf(root, role.command ?? []);
  if (role.provider === "local") {
    const { runtime, model } = (await import("../model/local/model.js")).localModelStatus(role, root);
    return runtime && model
      ? "local, on this machine"
      : { warning: "The local model will be downloaded on first use." };
  }
  const model = await roles.model(role);
  if (!signal) return `${role.provider} ${model.name}, not called`;

  const charges: Charge[] = [];
  const hosted = role.provider === "anthropic" || role.provider === "openai";
  const usedTool = await converse(asker(model, charges, signal), hosted ? tools : "none");
  const answers = `${role.provider} ${model.name} answers${usedTool ? " and calls tools" : ""}`;
  if (hosted && tools === "needed" && !usedTool && config.agent?.loading !== "inline") {
    return {
      warning: `${answers}, but did not call a tool when told to. If skills never load, set \`loading: inline\`.`,
    };
  }
  if (role.login && !hosted) return `${answers}, on a subscription, which spends none of \`budget.usd\``;
  const price = priceOf(role, config.prices, charges[0]);
  if (price) return `${answers}, at $${price.input} in and $${price.output} out for a million tokens`;
  return charges.some(({ usd }) => usd !== undefined)
    ? `${answers}, and reports its own cost`
    : { warning: `${answers}, and has no known price. Add it under \`prices\`, or \`budget.usd\` cannot bound it.` };
}

type Ask = (messages: Message[], tools?: ToolDefinition[]) => Promise<Result<ModelReply>>;

function asker(model: Model, charges: Charge[], stop: AbortSignal): Ask {
  return async (messages, tools) => {
    const late = AbortSignal.timeout(PING_SECONDS * 1000);
    let tries = 0;
    const meter = {
      claim: () => (tries++ < TRIES ? null : { kind: "outage" as const, message: `No answer came in ${TRIES} tries.` }),
      charge: (charge: Charge) => charges.push(charge),
    };
    const request = { system: "You are being checked for reachability.", messages, tools, maxTokens: 256 };
    const reply = await model.complete(request, { signal: AbortSignal.any([stop, late]), meter });
    return late.aborted ? fault("outage", `No answer came in ${PING_SECONDS} s.`) : reply;
  };
}

/** Whether the model called the tool. Its result is sent back too, since some servers fail only then. */
async function converse(ask: Ask, tools: ToolUse): Promise<boolean> {
  if (tools === "none") {
    replyOf(await ask([{ role: "user", text: "Reply with OK." }]));
    return false;
  }
  const question: Message = { role: "user", text: "Call look_up for today, then reply with its word." };
  const first = await ask([question], [TOOL]);
  if (!first.ok && tools === "offered" && /tool/i.test(first.fault.message)) return converse(ask, "none");
  const { message } = replyOf(first);
  const results = message.toolRequests.map(
    ({ id, name }): Message => ({ role: "tool", id, name, text: "OK", isError: false }),
  );
  if (results.length > 0) replyOf(await ask([question, message, ...results], [TOOL]));
  return results.length > 0;
}

function replyOf(result: Result<ModelReply>): ModelReply {
  if (!result.ok) throw new RatchetError("input", result.fault.message);
  return result.value;
}

/** An owner's command may do anything, so it is looked for and not run. */
function commandOf(root: string, command: string[]): Outcome {
  const [program = "", script = ""] = command;
  const folders = /[\\/]/.test(program) ? [root] : (process.env.PATH ?? "").split(delimiter);
  const found = folders.some((folder) =>
    ["", ".exe", ".cmd"].some((ending) => existsSync(resolve(folder, program + ending))),
  );
  const missing = !found
    ? program
    : /^[\w./-]+\.([cm]?[jt]s|py|sh)$/.test(script) && !existsSync(resolve(root, script)) && script;
  if (missing) throw new RatchetError("input", `${missing} was not found.`, { fix: "Mend `command` in ratchet.yaml." });
  return `${command.join(" ")}, found and not run`;
}
