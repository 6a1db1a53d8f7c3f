import { mkdtempSync, rmSync } from "node:fs";
import { join, posix } from "node:path";
import type { Skill } from "../core/skill.js";
import { isInside } from "../util/files.js";
import { entriesOf, git, literal } from "../util/git.js";
import { scratchFolder } from "../util/layout.js";
import { changesBetween } from "./changes.js";
import { Commits, type Entry } from "./commits.js";

export function branchName(skill: string, id: string): string {
  return `ratchet/${skill}/${id}`;
}

export interface BranchRequest {
  branch: string;
  /** The branch of the candidate that this one builds on. */
  parentBranch: string | null;
  active: Skill;
  base: Skill;
  candidate: Skill;
  message: string;
}

export type OwnGit = (args: string[], input?: string | Buffer) => Promise<string>;

/** Gives a git function that uses an index of its own, filled from `commit`, so the user's index is never touched. */
export async function withOwnIndex<T>(
  root: string,
  commit: string,
  work: (run: OwnGit) => Promise<T>,
  env: Record<string, string> = {},
): Promise<T> {
  const folder = mkdtempSync(join(scratchFolder(root, "tmp"), "index-"));
  const run: OwnGit = (args, input) =>
    git(root, args, { env: { ...env, GIT_INDEX_FILE: join(folder, "index") }, input });
  try {
    await run(["read-tree", commit]);
    return await work(run);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/**
 * Writes each branch that is not there yet, or none. Its last commit is exactly the change, and uncommitted edits to
 * the skill get a commit before it. Starting git is most of the cost, so a night's branches are written together.
 */
export async function writeBranches(root: string, requests: BranchRequest[]): Promise<void> {
  if (requests.length === 0) return;
  const refs = await git(root, ["for-each-ref", "--format=%(refname:strip=2) %(objectname)", "refs/heads/ratchet/"]);
  const tips = new Map(refs.split("\n").map((line) => line.split(" ") as [string, string]));
  const wanted = requests.filter(({ branch }) => !tips.has(branch));
  if (wanted.length === 0) return;
  const commits = await Commits.at(root, "HEAD");
  const folders = wanted.map(({ active }) => active.path);
  const { files, edits } = await uncommitted(root, commits.start, folders);

  for (const { branch, parentBranch, active, base, candidate, message } of wanted) {
    const changes = changesBetween(base.files, candidate.files);
    let parent = parentBranch && tips.get(parentBranch);
    if (!parent) {
      // Git may ignore the skill. The files that change are still needed as they were, or the change would be all of them.
      const missing = changes.filter(({ path, before }) => before && !files.has(posix.join(active.path, path)));
      const originals = missing.map((change) => ({ ...change, after: change.before }));
      const tested = await commits.entriesOf(active.path, [...changesBetween(active.files, base.files), ...originals]);
      const edited = edits.filter(({ path }) => isInside(`/${commits.prefix}${active.path}`, `/${path}`));
      parent = commits.add(commits.start, [...edited, ...tested], `Take ${base.name} as it was tested\n`);
    }
    tips.set(branch, commits.add(parent, await commits.entriesOf(active.path, changes), message));
  }
  const hashes = await commits.write(wanted.map(({ branch }) => tips.get(branch) as string));
  const input = wanted.map(({ branch }, index) => `update refs/heads/${branch}\0${hashes[index]}\0\0`).join("");
  await git(root, ["update-ref", "-z", "--stdin"], { input });
}

/** Gives the last of a commit for each version of a skill, on top of `start`, which has it as `base`. */
export async function commitVersions(
  root: string,
  start: string,
  base: Skill,
  versions: { skill: Skill; message: string }[],
): Promise<string> {
  const commits = await Commits.at(root, start);
  let tip = commits.start;
  for (const [index, { skill, message }] of versions.entries()) {
    const changes = changesBetween((versions[index - 1]?.skill ?? base).files, skill.files);
    tip = commits.add(tip, await commits.entriesOf(base.path, changes), message);
  }
  return (await commits.write([tip]))[0] as string;
}

/** The files of these folders that git tracks or would track, and how they differ from a commit. */
function uncommitted(root: string, commit: string, folders: string[]): Promise<{ files: Set<string>; edits: Entry[] }> {
  return withOwnIndex(root, commit, async (run) => {
    const listed = await run(["ls-files", "-zco", "--exclude-standard", "--", ...new Set(folders.map(literal))]);
    await run(["update-index", "--add", "--remove", "-z", "--stdin"], listed);
    const raw = await run(["diff-index", "--cached", "-z", "--no-renames", commit]);
    const found = [...raw.matchAll(/:\d+ (\d+) \w+ (\w+) (\w)\0([^\0]+)/g)];
    const edits = found.map(([, mode, object, how, path = ""]) => ({
      path,
      blob: how === "D" ? null : `${mode} ${object}`,
    }));
    return { files: new Set(entriesOf(listed)), edits };
  });
}
