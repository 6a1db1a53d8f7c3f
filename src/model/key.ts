import { CONFIG_FILE, type Role } from "../core/config.js";
import { RatchetError } from "../util/errors.js";
import { vendorOf } from "./price.js";
import { variablesIn, withVariables } from "./variables.js";

export interface Key {
  variable: string;
  value: string;
}

/** A vendor's own variable is for the vendor's own server: a `baseUrl` gets only what it is given. */
export function keyVariableOf(role: Role): string | undefined {
  const vendor = role.baseUrl ? undefined : vendorOf(role);
  return role.apiKeyEnv ?? (vendor && `${vendor.toUpperCase()}_API_KEY`);
}

export function keyOf(role: Role): Key | null {
  const variable = keyVariableOf(role);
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

/** The role's extra headers, as they are sent. */
export function headersOf(role: Role): Record<string, string> {
  const headers = Object.entries(role.headers ?? {}).map(([name, written]) => {
    const value = withVariables(written, `The header ${name}`);
    if (!/[^\t -~]/.test(value)) return [name.toLowerCase(), value];
    throw new RatchetError("input", `The header ${name} holds a line break or another character that cannot be sent.`, {
      file: CONFIG_FILE,
    });
  });
  return Object.fromEntries(headers);
}

/** What the role's headers may hold that must not be shown: each value as written, or its variables' values. */
export function headerSecrets(role: Role): string[] {
  return Object.values(role.headers ?? {}).flatMap((written) => {
    const names = variablesIn(written);
    return names.length > 0
      ? names.map((name) => process.env[name]?.trim() ?? "")
      : written.replace(/^(Bearer|Basic) /i, "");
  });
}

export function withoutSecrets(text: string, { role, key }: { role: Role; key: Key | null }): string {
  return headerSecrets(role).reduce((rest, value) => withoutKey(rest, { value }), withoutKey(text, key));
}

/** Servers echo keys in their errors. Placeholders such as `x` are left, since hiding them would garble the text. */
function withoutKey(text: string, key: Pick<Key, "value"> | null): string {
  return key && key.value.length >= 6 ? text.replaceAll(key.value, "[key]") : text;
}
