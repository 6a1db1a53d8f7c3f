// What a run asks of a worker, and when a worker says no.
import { existsSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import { z } from "zod";
import { AgentSettings, CONFIG_FILE, Config, Role } from "../core/config.js";
import { variablesIn } from "../model/variables.js";
import { agentSettings } from "../trial/roles.js";
import { RatchetError } from "../util/errors.js";
import { isInside } from "../util/files.js";
import type { Sandbox } from "../workspace/sandbox.js";

const SECRET_HEADER = /auth|key|token|secret|cookie|password/i;

/** Roles name the variables that hold keys. Each worker reads its own. */
export const RunSettings = z.object({
  config: z.object({
    agent: AgentSettings,
    judge: Role.optional(),
    sandbox: Config.shape.sandbox,
    prices: Config.shape.prices,
  }),
  /** What the run's records will say. */
  sandbox: z.string(),
});
export type RunSettings = z.infer<typeof RunSettings>;

export function runSettingsOf(root: string, config: Config, sandbox: Sandbox): RunSettings {
  const terms = {
    config: { agent: agentSettings(config), judge: config.judge, sandbox: config.sandbox, prices: config.prices },
    sandbox: sandbox.kind,
  };
  const refuse = (problem: string, fix: string) => new RatchetError("input", problem, { file: CONFIG_FILE, fix });
  for (const { provider, model, baseUrl, headers = {} } of rolesOf(terms)) {
    const url = baseUrl ? new URL(baseUrl) : null;
    if (url && (url.username || url.password || url.search)) {
      throw refuse(
        "A `baseUrl` with a user, a password or a query cannot go to workers.",
        "Name the key's variable with `apiKeyEnv`.",
      );
    }
    const [secret] =
      Object.entries(headers).find(([name, value]) => SECRET_HEADER.test(name) && variablesIn(value).length === 0) ??
      [];
    if (secret) {
      throw refuse(
        `The value of the header ${secret} cannot go to workers.`,
        "Name a variable in its place. Each worker reads its own.",
      );
    }
    const isOurs = model && (!isAbsolute(model) || isInside(root, model)) && existsSync(resolve(root, model));
    if (provider === "local" && isOurs) {
      throw refuse(
        `The model at ${model} cannot travel to workers.`,
        "Give its hub name, or an absolute path that every worker has.",
      );
    }
  }
  return terms;
}

export function rolesOf({ config: { agent, judge } }: RunSettings): Role[] {
  return judge ? [agent, judge] : [agent];
}

/** Why a worker with this sandbox, whose keys may go to `allowedUrls` besides the vendors, will not serve the run. */
export function refusalOf(terms: RunSettings, sandbox: Sandbox, allowedUrls: string[]): string | null {
  for (const { baseUrl, apiKeyEnv, login, headers = {} } of rolesOf(terms)) {
    const secret = apiKeyEnv ?? (login ? "login" : Object.values(headers).flatMap(variablesIn)[0]);
    if (!baseUrl || !secret) continue;
    const { origin } = new URL(baseUrl);
    if (allowedUrls.some((url) => new URL(url).origin === origin)) continue;
    return `The run would send the worker's ${secret} to ${origin}. To allow that, start the worker with --allow-url ${origin}.`;
  }
  if (sandbox.kind === terms.sandbox) return null;
  return `The run records the sandbox "${terms.sandbox}", and the worker's is "${sandbox.kind}". Give both machines the same sandbox.`;
}
