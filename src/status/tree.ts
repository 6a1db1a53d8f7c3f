import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { decode } from "../parse/decode.js";
import { MAX_DOCUMENT_BYTES } from "../parse/document.js";
import { codeOf } from "../util/errors.js";
import { entriesOf, git, gitBytes } from "../util/git.js";
import { CANDIDATES, LEDGER } from "../util/layout.js";

const OUTSIDE_EVIDENCE = ["--", ".", `:(exclude)${LEDGER}`, `:(exclude)${CANDIDATES}`];

/** Every file that git tracks or would track, with whether it does. */
export async function listTree(root: string): Promise<Map<string, boolean>> {
  const listing = await git(root, [
    "ls-files",
    "-z",
    "-t",
    "--cached",
    "--others",
    "--exclude-standard",
    ...OUTSIDE_EVIDENCE,
  ]);
  return new Map(entriesOf(listing).map((entry) => [entry.slice(2), !entry.startsWith("?")]));
}

/** The files that differ from HEAD, from the top of the git repository. */
export async function uncommittedFiles(root: string): Promise<string[]> {
  const args = [
    "status",
    "--porcelain",
    "-z",
    "--branch",
    "--no-renames",
    "--untracked-files=all",
    ...OUTSIDE_EVIDENCE,
  ];
  const entries = entriesOf(await git(root, args, { env: { GIT_OPTIONAL_LOCKS: "0" } }));
  return entries.slice(1).map((entry) => entry.slice(3));
}

/**
 * Which of these commits hold the same files as HEAD, outside `ledger/` and `candidates/`. One call serves any number
 * of them, and one that a shallow clone lacks is simply not the same.
 */
export async function sameAsHead(root: string, head: string, commits: string[]): Promise<Set<string>> {
  const asked = [...new Set([head, ...commits.filter((commit) => /^[0-9a-f]{40,64}$/.test(commit))])];
  if (asked.length === 1) return new Set(asked);
  const input = asked.map((commit) => `${commit}:./\n`).join("");
  const output = (await gitBytes(root, ["cat-file", "--batch"], { input })).toString("latin1");
  const entry = new RegExp(String.raw`\d+ ([^\0]+)\0[^]{${head.length / 2}}`, "g");
  let at = 0;
  const trees = asked.map(() => {
    const start = output.indexOf("\n", at) + 1;
    const size = / tree (\d+)\n$/.exec(output.slice(at, start))?.[1];
    at = size ? start + Number(size) + 1 : start;
    if (!size) return null;
    return output
      .slice(start, at - 1)
      .replace(entry, (whole, name) => (name === LEDGER || name === CANDIDATES ? "" : whole));
  });
  return new Set(asked.filter((_commit, index) => trees[index] !== null && trees[index] === trees[0]));
}

/** The case files that commits of the last days have added or changed. */
export async function recentCaseFiles(root: string, days: number): Promise<string[]> {
  const format = [
    "-z",
    "--format=",
    "--name-only",
    "--relative",
    "--no-renames",
    "--no-show-signature",
    "--diff-filter=AM",
  ];
  const paths = ["--", "suites", "heldout", "*.json", "*.jsonl", `:(exclude)${LEDGER}`];
  return entriesOf(await git(root, ["log", `--since=${days} days ago`, "--root", ...format, "HEAD", ...paths]));
}

/** A file's text. It is empty for what is absent or is no file, and null for a file that cannot be read. */
export function textAt(root: string, path: string): string | null {
  try {
    const stats = statSync(join(root, path));
    if (!stats.isFile()) return "";
    return stats.size > MAX_DOCUMENT_BYTES ? null : decode(readFileSync(join(root, path)));
  } catch (error) {
    return codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR" ? "" : null;
  }
}
