import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

const PLACES = [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"];

/** Gives a function from a path, relative to the top of the git repository, to its owners. The last match wins. */
export function codeOwners(top: string): (path: string) => string[] {
  const file = PLACES.map((place) => join(top, place)).find((path) => existsSync(path));
  const rules = (file ? readFileSync(file, "utf8") : "").split("\n").flatMap((line) => {
    const [pattern, ...owners] = line
      .replace(/(^|\s)#.*/, "")
      .trim()
      .split(/(?<!\\)\s+/);
    // A line in brackets heads a section in GitLab's dialect.
    return pattern && !/^\^?\[/.test(pattern) ? [{ matches: matcher(pattern.replaceAll("\\ ", " ")), owners }] : [];
  });
  return (path) => rules.findLast((rule) => rule.matches.test(path))?.owners ?? [];
}

function matcher(pattern: string): RegExp {
  const wildcards: Record<string, string> = { "**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]" };
  const anchored = pattern.slice(0, -1).includes("/");
  const body = pattern
    .replace(/^\/|\/$/g, "")
    .replace(/\*\*\/|\*\*|[*?.+^${}()|[\]\\]/g, (token) => wildcards[token] ?? `\\${token}`);
  // Unlike in .gitignore, `docs/*` does not reach into the folders of docs.
  return new RegExp(`${anchored ? "^" : "(?:^|/)"}${body}${pattern.endsWith("/*") ? "$" : "(?:/|$)"}`);
}
