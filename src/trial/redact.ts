import type { Config } from "../core/config.js";
import { headerSecrets } from "../model/key.js";

const SECRETS = [
  "ANTHROPIC_API_KEY",
  "ANTHROPIC_AUTH_TOKEN",
  "CLAUDE_CODE_OAUTH_TOKEN",
  "OPENAI_API_KEY",
  "CODEX_API_KEY",
  "HF_TOKEN",
  "RATCHET_QUEUE_PASSWORD",
];

/** Gives a function that takes the providers' keys out of a value. An owner's command can print its environment. */
export function redactor({ agent, improver, judge }: Config): <T>(value: T) => T {
  const roles = [agent, improver, judge].flatMap((role) => role ?? []);
  const names = [...SECRETS, ...roles.flatMap((role) => role.apiKeyEnv ?? [])];
  const values = [...names.map((name) => process.env[name]?.trim() ?? ""), ...roles.flatMap(headerSecrets)];
  // A short value is a placeholder, and would match ordinary words.
  const keys = values.filter((key) => key.length >= 12);
  const escaped = keys.map((key) => JSON.stringify(key).slice(1, -1));
  return (value) => {
    if (escaped.length === 0) return value;
    const text = JSON.stringify(value);
    const clean = escaped.reduce((rest, key) => rest.replaceAll(key, "[redacted]"), text);
    return clean === text ? value : JSON.parse(clean);
  };
}
