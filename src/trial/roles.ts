import type { Agent } from "../core/agent.js";
import type { Call } from "../core/call.js";
import { type AgentSettings, CONFIG_FILE, type Config, type Role } from "../core/config.js";
import type { Emit } from "../core/events.js";
import type { Model } from "../core/model.js";
import type { Improver } from "../core/proposal.js";
import { openModel, unreadVariables } from "../model/open.js";
import { dollarsOf } from "../model/price.js";
import { RatchetError } from "../util/errors.js";
import { findSandbox, type Sandbox } from "../workspace/sandbox.js";
import { openWorkspace } from "../workspace/workspace.js";
import type { Bench } from "./trial.js";

export type ModelOpener = (role: Role, context: { root: string; emit: Emit }) => Promise<Model>;

export interface RoleContext {
  root: string;
  emit: Emit;
  signal: AbortSignal;
  /** Replaces the providers, for the demo's recording and replay. */
  openModel?: ModelOpener;
}

/** Seconds for one proposal or one judgment, unless the role sets its own. */
export const ROLE_TIMEOUT = 300;

const PROBE_AFTER_MS = 500;
const MODEL_PROVIDERS = ["local", "anthropic", "openai"];

export function agentSettings(config: Config): AgentSettings {
  if (config.agent) return config.agent;
  throw new RatchetError("input", "This command calls a model, and no `agent` is set.", {
    file: CONFIG_FILE,
    fix: "Run `ratchet init --provider <provider> --model <model>`, or add `agent:` with a provider and a model.",
  });
}

/** The part of a role that says which model answers and how it is reached. */
export function connectionOf(role: Role): Role {
  const { provider, model, baseUrl, api, stream, apiKeyEnv, headers, login, command, small } = role;
  return { provider, model, baseUrl, api, stream, apiKeyEnv, headers, login, command, small };
}

/** By default the agent's provider and model, without the limits that were chosen for single trials. */
export function improverRole(config: Config): Role {
  const role = config.improver ?? connectionOf(agentSettings(config));
  // A greedy small model would make the same proposal on every attempt.
  return role.provider === "local" ? { ...role, temperature: role.temperature ?? 0.7 } : role;
}

/** Opens what each role needs, and closes it all together. */
export class Roles {
  readonly #config: Config;
  readonly #context: RoleContext;
  readonly #open: { close(): Promise<void> }[] = [];
  readonly #warned = new Set<string>();
  #sandbox: Promise<Sandbox> | undefined;
  #probing: NodeJS.Timeout | undefined;

  /** `sandbox` is given where it has already been looked for. */
  constructor(config: Config, context: RoleContext, sandbox?: Sandbox) {
    this.#sandbox = sandbox && Promise.resolve(sandbox);
    this.#config = config;
    this.#context = context;
  }

  sandbox(): Promise<Sandbox> {
    this.#sandbox ??= findSandbox(this.#config.sandbox);
    return this.#sandbox;
  }

  async bench(): Promise<Bench> {
    const settings = agentSettings(this.#config);
    const { judge } = this.#config;
    if (this.#config.sandbox === "required") await this.sandbox();
    // Records name the sandbox even if no trial needs it. By then the first trials are waiting on the model.
    this.#probing ??= setTimeout(() => this.sandbox(), PROBE_AFTER_MS).unref();
    return {
      root: this.#context.root,
      sandbox: () => this.sandbox(),
      agent: await this.#agent(settings),
      judge: judge ? await this.model(judge) : null,
      timeouts: {
        agent: settings.timeout,
        check: settings.timeout,
        judge: judge ? (judge.timeout ?? ROLE_TIMEOUT) : 0,
      },
    };
  }

  async improver(): Promise<Improver> {
    const role = improverRole(this.#config);
    const { root } = this.#context;
    if (role.provider === "command") {
      return (await import("../improver/command.js")).commandImprover(role, { root });
    }
    if (MODEL_PROVIDERS.includes(role.provider)) {
      return (await import("../improver/model.js")).modelImprover(await this.model(role), role);
    }
    const sandbox = await this.sandbox();
    const agent = await this.#agent({ ...role, loading: "on-demand", timeout: role.timeout ?? ROLE_TIMEOUT });
    this.#open.push(agent);
    const { agentImprover } = await import("../improver/agent.js");
    return agentImprover(agent, (files) => openWorkspace({ root, files, sandbox, network: false }));
  }

  /** A model for plain questions. A CLI or a command answers them as an agent with no skills and no tools. */
  async model(role: Role): Promise<Model> {
    const model = await this.#model(role);
    this.#open.push(model);
    return { ...model, complete: (request, call) => model.complete(request, this.#priced(role, call)) };
  }

  async close(): Promise<void> {
    clearTimeout(this.#probing);
    await Promise.all(this.#open.splice(0).map((each) => each.close()));
  }

  /** The price goes with the role, since one model may be on a subscription as the agent and paid for as the judge. */
  #priced(role: Role, call: Call): Call {
    const { meter } = call;
    return {
      ...call,
      meter: {
        claim: () => meter.claim(),
        charge: (charge) => meter.charge({ ...charge, usd: dollarsOf(role, this.#config.prices, charge) ?? undefined }),
      },
    };
  }

  #warnOfVariables(role: Role): void {
    const message = unreadVariables(role);
    if (!message || this.#warned.has(message)) return;
    this.#warned.add(message);
    this.#context.emit({ type: "note", level: "warning", message });
  }

  async #model(role: Role): Promise<Model> {
    const { root, emit, signal, openModel: replaced } = this.#context;
    if (replaced) return replaced(role, { root, emit });
    if (!MODEL_PROVIDERS.includes(role.provider)) {
      const { agentAsModel } = await import("./agent-as-model.js");
      const agent = await this.#program({ ...role, loading: "on-demand", timeout: role.timeout ?? ROLE_TIMEOUT });
      return agentAsModel(agent, role, { root, sandbox: await this.sandbox() });
    }
    this.#warnOfVariables(role);
    if (role.provider === "local") {
      // Before the first trial, so that a download does not count against its deadline.
      const ready = await (await import("../model/local/model.js")).prepareLocalModel(role, { root, emit }, signal);
      if (!ready.ok) throw new RatchetError(signal.aborted ? "incomplete" : "input", ready.fault.message);
    }
    return openModel(role, { root, emit });
  }

  async #agent(settings: AgentSettings): Promise<Agent> {
    const { root } = this.#context;
    if (MODEL_PROVIDERS.includes(settings.provider)) {
      const { builtinAgent } = await import("../agent/builtin.js");
      return builtinAgent(await this.model(settings), settings, { root, sandbox: () => this.sandbox() });
    }
    const agent = await this.#program(settings);
    return { ...agent, run: (task, call) => agent.run(task, this.#priced(settings, call)) };
  }

  async #program(settings: AgentSettings): Promise<Agent> {
    this.#warnOfVariables(settings);
    const context = { root: this.#context.root, sandbox: await this.sandbox() };
    if (settings.provider === "claude-code")
      return (await import("../agent/cli/claude-code.js")).claudeCodeAgent(settings, context);
    if (settings.provider === "codex") return (await import("../agent/cli/codex.js")).codexAgent(settings, context);
    return (await import("../agent/command.js")).commandAgent(settings, context);
  }
}
