import { CONFIG_FILE, type Role } from "../core/config.js";
import { RatchetError } from "../util/errors.js";

export interface Key {
  variable: string;
  value: string;
}

/** The role's key. A vendor's own variable is for the vendor's own server: a `baseUrl` gets only what it is given. */
export function keyOf(role: Role, vendorVariable: string): Key | null {
  const variable = role.apiKeyEnv ?? (role.baseUrl ? null : vendorVariable);
  if (!variable) return null;
  const value = process.env[variable]?.trim();
  if (!value) {
    const login = role.provider === "claude-code" || role.provider === "codex" ? ", or set `login: true`" : "";
    throw new RatchetError("input", `The ${role.provider} provider needs a key, and ${variable} is not set.`, {
      fix: `Export ${variable}, or name another variable with \`apiKeyEnv\` in ${CONFIG_FILE}${login}.`,
    });
  }
  if (/[^ -~]/.test(value)) {
    throw new RatchetError("input", `${variable} holds a line break or another character that no key has.`, {
      fix: "Set it to the key alone.",
    });
  }
  return { variable, value };
}

/** Servers echo keys in their errors. Placeholders such as `x` are left, since hiding them would garble the text. */
export function withoutKey(text: string, key: Key | null): string {
  return key && key.value.length >= 6 ? text.replaceAll(key.value, "[key]") : text;
}
