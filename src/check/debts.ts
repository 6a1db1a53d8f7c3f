import { existsSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join, relative } from "node:path";
import { CONFIG_FILE } from "../core/config.js";
import type { Finding } from "../core/finding.js";
import { Project } from "../project/project.js";
import type { Standings } from "../standing/types.js";
import { standingOf } from "../status/gather.js";
import { git } from "../util/git.js";
import { scratchFolder } from "../util/layout.js";
import { configAt, mergeBaseOf } from "./pull-request.js";

/** Both sides read one ledger, so its faults always look old. */
const NEVER_OLD = ["ledger-damaged", "decision-clash"];

/** The standing, with each failure that the merge base has too as a warning. A pull request answers for what it brings. */
export async function standingSince(project: Project, ref: string): Promise<Standings> {
  const then = await standingAt(project, await mergeBaseOf(project, ref));
  const excused = (now: Finding[], earlier: Finding[], isSame: (now: Finding, old: Finding) => boolean): Finding[] =>
    now.map((each) =>
      each.level === "error" &&
      !NEVER_OLD.includes(each.code) &&
      earlier.some((old) => old.level === "error" && isSame(each, old))
        ? { ...each, level: "warning" }
        : each,
    );
  const earlier = new Map(then.skills.map(({ path, findings }) => [path, findings]));
  const { skills, findings } = await standingOf(project);
  return {
    skills: skills.map((skill) => ({
      ...skill,
      findings: excused(skill.findings, earlier.get(skill.path) ?? [], isSameDebt),
    })),
    findings: excused(findings, then.findings, (now, old) => now.message === old.message && now.file === old.file),
  };
}

/** A first suite that fails has made the skill no worse. */
function isSameDebt(now: Finding, old: Finding): boolean {
  return now.code === "failing" && old.code === "untested" ? true : now.code === old.code && now.file === old.file;
}

/** Standing asks git about the files, so it needs a clone and not only a copy. */
async function standingAt({ root, top, config, ledger }: Project, commit: string): Promise<Standings> {
  const clone = mkdtempSync(join(scratchFolder(root, "snapshots"), "at-"));
  try {
    await git(top, ["clone", "--quiet", "--shared", "--no-checkout", "--", top, clone]);
    await git(clone, ["reset", "--quiet", "--hard", commit], { env: { GIT_LFS_SKIP_SMUDGE: "1" } });
    const place = { root: join(clone, relative(top, root)), top: clone };
    mkdirSync(place.root, { recursive: true });
    // The defaults may not find the skills that a first config lists.
    const settings = existsSync(join(place.root, CONFIG_FILE)) ? configAt(place.root, config) : config;
    return await standingOf(new Project(place, settings, ledger));
  } finally {
    rmSync(clone, { recursive: true, force: true });
  }
}
