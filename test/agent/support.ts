import { spawnSync } from "node:child_process";
import { onTestFinished } from "vitest";
import { builtinAgent } from "../../src/agent/builtin.js";
import { NO_USAGE, ok } from "../../src/core/call.js";
import { AgentSettings } from "../../src/core/config.js";
import { DEFAULT_SETTINGS } from "../../src/core/suite.js";
import { openWorkspace } from "../../src/workspace/workspace.js";
import { folder, makeCall, skillText } from "../support/builders.js";

export const NO_SANDBOX = { kind: "none", shell: true };

export const stored = (files) =>
  Object.fromEntries(Object.entries(files).map(([path, content]) => [path, { encoding: "utf8", content }]));

export const makeSkill = (name, body, { files = {}, frontMatter = {} } = {}) => ({
  name,
  path: `skills/${name}`,
  entry: "SKILL.md",
  description: `Use for ${name} requests.`,
  body,
  frontMatter,
  files: stored({ "SKILL.md": skillText(name, body), ...files }),
  version: "0",
  valid: true,
  findings: [],
});

/** Gives these replies in turn: text is an answer, `[name, args]` a tool call, and an object is returned as it is. */
export function scriptedModel(replies) {
  const requests = [];
  const complete = async (request) => {
    const reply = replies[requests.push(request) - 1];
    if (reply.fault) return { ok: false, fault: reply.fault };
    const toolRequests = Array.isArray(reply) ? [{ id: `${requests.length}`, name: reply[0], args: reply[1] }] : [];
    const message = { role: "assistant", text: typeof reply === "string" ? reply : (reply.text ?? ""), toolRequests };
    return ok({
      message,
      thinking: reply.thinking,
      stop: reply.stop ?? (toolRequests.length ? "tools" : "end"),
      usage: NO_USAGE,
      model: "script",
    });
  };
  return { name: "script", small: false, requests, complete, close: async () => {} };
}

export function workspaceWith(files = {}, { root = folder(), sandbox = NO_SANDBOX, network = false } = {}) {
  const workspace = openWorkspace({ root, files, sandbox, network });
  onTestFinished(() => workspace.remove());
  return workspace;
}

export async function runBuiltin(replies, options = {}) {
  const { root = folder(), sandbox = NO_SANDBOX, input = "Hello.", skills = [], files, suite, agent, signal } = options;
  const model = scriptedModel(replies);
  const workspace = workspaceWith(files, { root, sandbox });
  const settings = AgentSettings.parse({ provider: "local", ...agent });
  const task = { input, followUps: options.followUps, skills, settings: { ...DEFAULT_SETTINGS, ...suite }, workspace };
  const result = await builtinAgent(model, settings, { root, sandbox }).run(task, makeCall({ signal }));
  const calls = result.value?.steps.filter((step) => step.type === "tool");
  return { ...result, calls, requests: model.requests, workspace };
}

/** A process that has ended but was never collected does not count. */
export function isRunning(pid) {
  try {
    process.kill(Number(pid), 0);
  } catch {
    return false;
  }
  return !spawnSync("ps", ["-o", "stat=", "-p", `${Number(pid)}`], { encoding: "utf8" })
    .stdout?.trim()
    .startsWith("Z");
}

export const PATIENT = { timeout: 30_000, interval: 20 };

/** A skill's body with each kind of placeholder, and what Claude Code makes of it for these arguments. */
export const PLACEHOLDERS = {
  frontMatter: { arguments: ["issue", "branch"] },
  body: String.raw`<$ARGUMENTS|$ARGUMENTS[1]|$0|$5.00|\$1|\\$0|$1x|$issue|$branch|$issues|$$ $& $HOME>`,
  filled: [
    [
      `one "two words" $0$&`,
      String.raw`<one "two words" $0$&|two words|one|$5.00|$1|\\one|$1x|one|two words|$issues|$$ $& $HOME>`,
    ],
    ["it's", String.raw`<it's|$ARGUMENTS[1]|it's|$5.00|$1|\\it's|$1x|it's||$issues|$$ $& $HOME>`],
    [undefined, String.raw`<|$ARGUMENTS[1]|$0|$5.00|$1|\\$0|$1x|||$issues|$$ $& $HOME>`],
  ],
};

export const variable = (name) => `\${${name}}`;
