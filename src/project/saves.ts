import { basename, join, resolve } from "node:path";
import type { Config } from "../core/config.js";
import { isJunk } from "../core/reach.js";
import type { Skill } from "../core/skill.js";
import { pickSkill } from "../skill/find.js";
import { RatchetError } from "../util/errors.js";
import { isInside } from "../util/files.js";
import { entriesOf, git } from "../util/git.js";
import { hashOf } from "../util/hash.js";
import { CANDIDATES, LEDGER } from "../util/layout.js";
import { type Overrides, openProject, type Project } from "./project.js";
import { skillUnderTest } from "./under-test.js";

/** A watched skill as it is on disk. */
export interface Target {
  name: string;
  /** Changes with the skill's files, its suite, the config and the agent's files; or with its problem. */
  fingerprint: string;
  /** Null when a problem keeps it from running. */
  skill: Skill | null;
  problem?: string;
}

export interface Snapshot {
  targets: Target[];
  /** Null when the config cannot be read. */
  budget: Config["budget"] | null;
  /** Paths that evidence rests on, which are watched even where git ignores them. */
  needed: string[];
}

/** Reads everything anew. What the owner can mend by saving a file is a target's problem, and is not thrown. */
export async function snapshot(directory: string, names: string[], overrides: Overrides): Promise<Snapshot> {
  try {
    const project = await openProject(directory, overrides);
    const { config, skills } = project;
    const needed = ["suites", "heldout", ...skills.map(({ path }) => path), ...(config.skills ?? [])];
    needed.push(...(config.agent?.command ?? []).filter((part) => isInside(project.root, part)));
    const targets = new Map<string, Target>();
    for (const name of names.length > 0 ? names : skills.map(({ path }) => `./${path}`)) {
      const target = await targetOf(project, name, names.length > 0, needed);
      if (target) targets.set(target.name, target);
    }
    return { targets: [...targets.values()], budget: config.budget, needed };
  } catch (error) {
    return { targets: [troubled("", error)], budget: null, needed: [] };
  }
}

async function targetOf(project: Project, asked: string, named: boolean, needed: string[]): Promise<Target | null> {
  let name = asked;
  try {
    const found = pickSkill(project.skills, asked);
    name = found.name;
    if (!named && !(await project.suite(found))) return null;
    const { skill, suite, bindings } = await skillUnderTest(project, project.skill(asked));
    if (suite.settings.product) needed.push(suite.settings.product.contract);
    // Neighbours are left out, or one save would pay for every skill. So is `answered`, which a check itself changes.
    const { neighbours: _neighbours, deployments: _deployments, answered: _answered, ...own } = bindings;
    return { name, skill, fingerprint: hashOf([own, project.config]) };
  } catch (error) {
    return troubled(name, error);
  }
}

function troubled(name: string, error: unknown): Target {
  // A file can vanish between being listed and being read.
  if (!(error instanceof RatchetError || (error instanceof Error && "syscall" in error))) throw error;
  return { name, skill: null, fingerprint: error.message, problem: error.message };
}

export interface Saves {
  /** How many changes to files there have been. */
  count(): number;
  /** Resolves once there are more than `seen` and the writer has paused, or when `signal` aborts. */
  after(seen: number, signal: AbortSignal): Promise<void>;
  close(): Promise<void>;
}

const PAUSE_MS = 150;
const MOST_PAUSES = 8;

/** Fixtures and graders may be anywhere, so the whole repository is watched. A snapshot then says whether a save matters. */
export async function watchSaves(root: string, needed: string[], warn: (error: unknown) => void): Promise<Saves> {
  const { watch } = await import("chokidar");
  const wanted = needed.map((path) => resolve(root, path));
  const ignoredByGit = entriesOf(
    await git(root, ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]),
  )
    .filter((path) => path.endsWith("/"))
    .map((path) => resolve(root, path))
    .filter((folder) => !wanted.some((path) => isInside(folder, path) || isInside(path, folder)));
  const skipped = new Set([join(root, LEDGER), join(root, CANDIDATES), ...ignoredByGit]);

  let count = 0;
  const watcher = watch([root, ...wanted.filter((path) => !isInside(root, path))], {
    ignoreInitial: true,
    ignorePermissionErrors: true,
    ignored: (path) => path !== root && (isJunk(basename(path)) || skipped.has(resolve(path))),
  });
  watcher.on("all", () => count++).on("error", warn);
  await new Promise<void>((ready) => watcher.once("ready", ready));

  return {
    count: () => count,
    async after(seen, signal) {
      if (count === seen && !signal.aborted) {
        await new Promise<void>((done) => {
          const wake = (): void => {
            watcher.off("all", wake);
            signal.removeEventListener("abort", wake);
            done();
          };
          watcher.on("all", wake);
          signal.addEventListener("abort", wake);
        });
      }
      // A log that is written without pause must not put the look off for ever.
      for (let pauses = 0, last = seen; count !== last && pauses < MOST_PAUSES && !signal.aborted; pauses++) {
        last = count;
        await new Promise((done) => setTimeout(done, PAUSE_MS));
      }
    },
    close: () => watcher.close(),
  };
}
