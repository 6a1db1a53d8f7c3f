import { RatchetError } from "../util/errors.js";

const VARIABLE = /\$\$|\$\{(?:env:)?([A-Za-z_]\w*)\}|\$([A-Za-z_]\w*)/g;

/** Fills in `${NAME}` and `$NAME` from the environment; `$$` is a dollar sign. `what` names the setting in an error. */
export function withVariables(text: string, what: string): string {
  return text.replace(VARIABLE, (whole, braced?: string, bare?: string) => {
    const name = braced ?? bare;
    if (!name) return "$";
    const value = process.env[name]?.trim();
    if (value) return value;
    throw new RatchetError("input", `${what} names ${whole}, which is not set.`, {
      fix: `Export ${name}, or write $$ for a dollar sign.`,
    });
  });
}

export function variablesIn(text: string): string[] {
  return [...text.matchAll(VARIABLE)].flatMap(([, braced, bare]) => braced ?? bare ?? []);
}
