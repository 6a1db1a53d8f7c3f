import { createContext, Script } from "node:vm";
import { type Document, errorAt } from "../parse/document.js";
import { messageOf } from "../util/errors.js";
import type { Pattern } from "./schema.js";

/** Spellings from Python, Go and .NET. JavaScript would read the escapes as plain letters. */
const FOREIGN: Record<string, string> = {
  "\\A": "(?<![\\s\\S])",
  "\\Z": "(?![\\s\\S])",
  "\\z": "(?![\\s\\S])",
  "(?P<": "(?<",
};

/** A pattern as JavaScript takes it. It is refused where it is invalid, or where it matches every text. */
export function toRegex(pattern: Pattern, at: Document): { source: string; flags: string } {
  const literal = typeof pattern === "string" ? /^\/(.+)\/([gimsu]+)$/s.exec(pattern) : null;
  const written = typeof pattern === "string" ? (literal?.[1] ?? pattern) : pattern.pattern;
  const inline = /^(\(\?[ims]+\))+/.exec(written)?.[0] ?? "";
  const letters = new Set([
    ...(typeof pattern === "string" ? (literal?.[2] ?? "") : (pattern.flags ?? "")),
    ...inline.replace(/\W/g, ""),
  ]);
  const source = written.replace(/\\[pPu]\{|\\.|\[(?:\\.|[^\]\\])*\]?|\(\?P<|\(\?[ims]+\)/gs, (token) => {
    if (/(^|[^\\])\\[pPu]\{/.test(token)) letters.add("u");
    return /^\(\?[ims]/.test(token) && inline.includes(token) ? "" : (FOREIGN[token] ?? token);
  });
  // `g` means nothing to a single test, and would make the regex keep state.
  letters.delete("g");
  const flags = [...letters].sort().join("");

  if (!/^[imsu]*$/.test(flags)) throw errorAt(at, `The flags "${flags}" are not known.`, "Use i, m, s or u.");
  if (source.includes("\b")) {
    throw errorAt(at, "In double quotes, `\\b` is a backspace.", "Write `\\\\b`, or in YAML use single quotes.");
  }
  try {
    // One that is too large fails only at its first use.
    if (!matchesEverything(new RegExp(source, flags))) return { source, flags };
  } catch (error) {
    const reason = messageOf(error).split(": ").at(-1);
    throw errorAt(at, `The regex is not valid: ${reason}.`, "Use JavaScript's syntax, or `contains` for plain text.");
  }
  throw errorAt(at, "The regex matches every text, so the check tells nothing.", "Look for a stray `|`, `*` or `?`.");
}

export function escapeRegex(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

const probe = new Script("regex.test('')");
let context: { regex?: RegExp } | undefined;

/** A match of nothing at the start of a text needs no text, unless the pattern also looks at what follows. */
function matchesEverything(regex: RegExp): boolean {
  if (/\$|\(\?<?!|\\B/.test(regex.source.replace(/\\[^B]/gs, ""))) return false;
  // Some patterns take years even on an empty text. A deadline is costly, so only those with many choices get one.
  if (!regex.source.includes("){") && regex.source.split(/[|*?+{]/).length < 16) return regex.test("");
  context ??= createContext({});
  context.regex = regex;
  try {
    return probe.runInContext(context, { timeout: 1000 }) === true;
  } catch {
    return false;
  }
}
