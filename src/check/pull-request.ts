import { existsSync } from "node:fs";
import { join, posix, resolve } from "node:path";
import { changesBetween } from "../candidate/changes.js";
import { CONFIG_FILE, type Config } from "../core/config.js";
import { loadConfig } from "../core/config-file.js";
import { type Skill, sharedHash } from "../core/skill.js";
import type { Case, Suite } from "../core/suite.js";
import { suiteOrNull } from "../project/bindings.js";
import { Project } from "../project/project.js";
import { atCommit } from "../project/snapshot.js";
import { findSkills } from "../skill/find.js";
import { withoutImported } from "../skill/load.js";
import { RatchetError } from "../util/errors.js";
import { isInside } from "../util/files.js";
import { commitOf, entriesOf, git, literal } from "../util/git.js";
import { canonical } from "../util/hash.js";
import { listed, plural } from "../util/text.js";

/** One skill at the merge base and in the working tree. */
export interface SkillChange {
  change: "edited" | "new" | "deleted" | "moved";
  before: Skill | null;
  after: Skill | null;
  /** What became of its cases. */
  notes: string[];
}

export interface PullRequest {
  mergeBase: string;
  changes: SkillChange[];
  /** About the config, and the cases of skills that did not change. */
  notes: string[];
}

/** What the working tree has changed since it left `ref`. It calls no model. */
export async function pullRequestOf(project: Project, ref: string): Promise<PullRequest> {
  const mergeBase = await mergeBaseOf(project, ref);
  return atCommit(project, mergeBase, async (root) => {
    const config = configAt(root, project.config);
    const base = new Project({ root, top: root }, config);
    const changes: SkillChange[] = [];
    const notes = configNotes(config, loadConfig(project.root));
    const tracked = project.skills.filter(({ path }) => isInside(project.top, resolve(project.root, path)));
    const outside = project.skills.filter((skill) => !tracked.includes(skill)).map(({ name }) => name);
    if (outside.length > 0) notes.push(`Outside this git repository, so not compared: ${listed(outside)}.`);
    // The cases of both sides are the working tree's, so neither may read their source.
    const earlier = skillsAt(root, [config, project.config]).map((skill) => withoutImported(project.root, skill));
    for (const [before, after] of paired(earlier, tracked)) {
      const change = await changeOf(project, before, after);
      const was = before && (await suiteOrNull(base, before));
      const told = was && after ? caseNotes(was, await suiteOrNull(project, after)) : [];
      if (change) changes.push({ change, before, after, notes: told });
      else notes.push(...told);
    }
    return { mergeBase, changes, notes };
  });
}

export async function mergeBaseOf(project: Project, ref: string): Promise<string> {
  const head = await project.head();
  const commit = await commitOf(project.root, ref);
  const fix = "In CI, fetch the base branch and the history (`fetch-depth: 0`), and name it as origin/<branch>.";
  if (!commit) throw new RatchetError("input", `"${ref}" is not a git ref.`, { fix });
  const mergeBase = (await git(project.root, ["merge-base", commit, head], { accept: [1] })).trim();
  if (!mergeBase) throw new RatchetError("input", `${ref} and HEAD have no commit in common.`, { fix });
  return mergeBase;
}

/** The pull request may be the one that mends the config. */
export function configAt(root: string, present: Config): Config {
  try {
    return loadConfig(root);
  } catch (error) {
    if (error instanceof RatchetError) return present;
    throw error;
  }
}

/** Both configs are asked, so that a skill does not look new just because the config now lists its folder. */
function skillsAt(root: string, configs: Config[]): Skill[] {
  const folders = configs.map(({ skills }) => skills?.filter((folder) => existsSync(join(root, folder))));
  const distinct = new Map(folders.map((each) => [canonical(each), each]));
  const found = [...distinct.values()].flatMap((each) => findSkills(root, each));
  return [...new Map(found.map((skill) => [skill.path, skill])).values()];
}

/** By folder; what is left by name, and then by content. */
function paired(before: Skill[], after: Skill[]): [Skill | null, Skill | null][] {
  const left = new Set(before);
  const pairs = new Map<Skill, Skill>();
  for (const key of ["path", "name", "body"] as const) {
    for (const skill of after.filter((each) => !pairs.has(each))) {
      const match = [...left].find((other) => other[key] === skill[key] && skill[key].trim() !== "");
      if (match && left.delete(match)) pairs.set(skill, match);
    }
  }
  return [
    ...after.map((skill): [Skill | null, Skill] => [pairs.get(skill) ?? null, skill]),
    ...[...left].map((skill): [Skill, null] => [skill, null]),
  ];
}

async function changeOf(
  { root }: Project,
  before: Skill | null,
  after: Skill | null,
): Promise<SkillChange["change"] | null> {
  if (!after) return "deleted";
  const differing = changesBetween(before?.files ?? {}, after.files).map(({ path }) => posix.join(after.path, path));
  // Files that git ignores are no part of a pull request.
  const args = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--", literal(after.path)];
  const ignored = new Set(differing.length > 0 ? entriesOf(await git(root, args)) : []);
  const differs = differing.some((path) => !ignored.has(path));
  if (!before) return differs || differing.length === 0 ? "new" : null;
  if (differs || before.name !== after.name || sharedHash(before) !== sharedHash(after)) return "edited";
  return before.path === after.path ? null : "moved";
}

/** Both sides run on the working tree's cases, so a case that was taken out or loosened can hide a loss. */
function caseNotes(before: Suite, after: Suite | null): string[] {
  const now = after?.cases ?? [];
  const hashes = new Set(now.map((each) => each.hash));
  const ids = new Set(now.map((each) => each.id));
  const gone = before.cases.filter((each) => !hashes.has(each.hash));
  const [edited, deleted] = [gone.filter((each) => ids.has(each.id)), gone.filter((each) => !ids.has(each.id))];
  const named = (cases: Case[]): string =>
    `${plural(cases.length, "case")} of ${before.skill} (${listed(
      cases.map((each) => each.id),
      10,
    )})`;
  const settings = after && canonical(before.settings) !== canonical(after.settings);
  return [
    deleted.length > 0 &&
      `This change also ${after ? "deletes" : "deletes, or leaves unreadable,"} ${named(deleted)}. A loss on them would not show.`,
    edited.length > 0 && `This change also edits ${named(edited)}. A loss on them as they were would not show.`,
    settings && `This change also alters the suite's settings or the product contract of ${before.skill}.`,
  ].filter((note) => typeof note === "string");
}

function configNotes(before: Config, after: Config): string[] {
  const keys = (["agent", "judge", "skills", "deployments"] as const).filter(
    (key) => before[key] && canonical(before[key]) !== canonical(after[key]),
  );
  if (!before.deployments && after.deployments) keys.push("deployments");
  const waived = Object.keys(after.standing.waivers).filter((name) => !Object.hasOwn(before.standing.waivers, name));
  return [
    keys.length > 0 &&
      `This change also alters ${listed(keys)} in ${CONFIG_FILE}. Both sides run with the new settings.`,
    waived.length > 0 && `This change also waives the suite of ${listed(waived)}.`,
  ].filter((note) => typeof note === "string");
}
