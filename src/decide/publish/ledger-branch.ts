import { existsSync } from "node:fs";
import { join } from "node:path";
import { type OwnGit, withOwnIndex } from "../../candidate/branch.js";
import { AUTHOR } from "../../candidate/commits.js";
import { RECORDS } from "../../ledger/record-file.js";
import { writeObjects } from "../../ledger/restore.js";
import type { Project } from "../../project/project.js";
import { RatchetError } from "../../util/errors.js";
import { commitOf, entriesOf, GitError, git, writtenFiles } from "../../util/git.js";
import { CANDIDATES, LEDGER } from "../../util/layout.js";
import { suffixOf } from "./github.js";

/** Where a project's work goes: a remote, and the branch that pull requests are merged into. */
export interface Target {
  project: Project;
  remote: string;
  base: string;
}

const CARRIED = ["--", LEDGER, CANDIDATES];
const PUSH_TRIES = 3;

/** It holds the base branch and every record, so it can be merged at any time, and never has to be. */
export const ledgerBranch = (project: Project): string => `ratchet-ledger${suffixOf(project)}`;
export const queueBranch = (project: Project, skill: string): string => `ratchet/${skill}/queue${suffixOf(project)}`;

/** As of the last fetch. */
export function tipOf({ project, remote }: Target, branch: string): Promise<string | null> {
  return commitOf(project.root, `refs/remotes/${remote}/${branch}`);
}

/** The record files on the ledger branch, as of the last fetch. */
export async function publishedRecords(project: Project, remote: string): Promise<string[]> {
  const args = ["ls-tree", "-z", "--name-only", `refs/remotes/${remote}/${ledgerBranch(project)}`, `${RECORDS}/`];
  return entriesOf(await git(project.root, args, { accept: [128] }));
}

/** Fetches our branches, and writes the ledger branch's files that are not here yet. Gives the base's tip, and those. */
export async function pullLedger(target: Target): Promise<{ tip: string; pulled: string[] }> {
  const { project, remote, base } = target;
  const { root } = project;
  // A pattern may match nothing, where a name must exist.
  const branches = [`${base}*`, "ratchet-ledger*", queueBranch(project, "*")];
  const specs = branches.map((branch) => `+refs/heads/${branch}:refs/remotes/${remote}/${branch}`);
  await git(root, ["fetch", "--quiet", "--prune", "--no-tags", "--", remote, ...specs]);
  const [tip, ledger] = [await tipOf(target, base), await tipOf(target, ledgerBranch(project))];
  if (!tip) throw new RatchetError("input", `${remote} has no branch "${base}".`, { fix: "Push it, or give --base." });
  if (!ledger) return { tip, pulled: [] };

  // What the base branch has comes with `git pull`, and what it has deleted stays deleted.
  const fork = (await git(root, ["merge-base", tip, ledger], { accept: [1] })).trim() || tip;
  const since = async (commit: string) => new Map(await writtenFiles(root, ["diff-tree", commit, ledger, ...CARRIED]));
  const [added, differing] = [await since(fork), await since(tip)];
  const edited = await withOwnIndex(root, tip, (run) => run(["ls-files", "-z", "--modified", "--others", ...CARRIED]));
  const own = new Set(entriesOf(edited).filter((file) => existsSync(join(root, file))));
  const wanted = [...added].filter(([file]) => differing.has(file) && !own.has(file));
  return { tip, pulled: await writeObjects(root, new Map(wanted)) };
}

/** Adds this clone's records to the ledger branch. Files are only ever added, so losing a race costs one more try. */
export async function pushLedger(target: Target, tip: string, tries = PUSH_TRIES): Promise<boolean> {
  const { root } = target.project;
  const branch = ledgerBranch(target.project);
  const earlier = await tipOf(target, branch);
  const build = async (run: OwnGit): Promise<string | null> => {
    const changed = await run(["ls-files", "-z", "--modified", "--others", "--exclude-standard", ...CARRIED]);
    const files = entriesOf(changed).filter((file) => existsSync(join(root, file)));
    await run(["update-index", "--add", "-z", "--stdin"], files.join("\0"));
    const tree = (await run(["write-tree"])).trim();
    if (!(await run(["diff-tree", earlier ?? tip, tree, ...CARRIED]))) return null;
    const parents = [...new Set([earlier ?? tip, tip])].flatMap((commit) => ["-p", commit]);
    return (await run(["commit-tree", "--no-gpg-sign", ...parents, tree], "Add records to the ledger\n")).trim();
  };
  const commit = await withOwnIndex(root, tip, build, AUTHOR);
  if (!commit) return false;
  try {
    await git(root, ["push", "--quiet", "--", target.remote, `${commit}:refs/heads/${branch}`]);
    return true;
  } catch (error) {
    if (!(error instanceof GitError) || tries === 1) throw error;
    return pushLedger(target, (await pullLedger(target)).tip, tries - 1);
  }
}
