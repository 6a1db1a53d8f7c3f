import { delimiter, dirname, isAbsolute } from "node:path";

const HARMLESS = /^(HOME|USER|LOGNAME|LANG|LC_\w+|TZ|TMPDIR|TEMP|TMP|SYSTEMROOT|COMSPEC|PATHEXT|USERPROFILE)$/i;

/** What a program needs to start, and no keys. The node that runs Ratchet comes first in PATH, unless it is there. */
export function cleanEnvironment(): Record<string, string | undefined> {
  // A relative entry would find programs that the agent wrote.
  const folders = (process.env.PATH ?? "/usr/bin:/bin").split(delimiter).filter((folder) => isAbsolute(folder));
  const node = dirname(process.execPath);
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => HARMLESS.test(name))),
    PATH: (folders.includes(node) ? folders : [node, ...folders]).join(delimiter),
  };
}

/** Puts these variables' names in place of their values. A short value is no secret, and would match ordinary words. */
export function withoutValues(text: string, names: string[]): string {
  return names.reduce((rest, name) => {
    const value = process.env[name]?.trim() ?? "";
    return value.length >= 8 ? rest.replaceAll(value, () => `$${name}`) : rest;
  }, text);
}
