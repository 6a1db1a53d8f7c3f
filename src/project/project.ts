import { existsSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { codeOwners } from "../candidate/owners.js";
import { AgentSettings, CONFIG_FILE, type Config, type Provider } from "../core/config.js";
import { loadConfig } from "../core/config-file.js";
import type { Skill } from "../core/skill.js";
import type { Suite } from "../core/suite.js";
import { Ledger } from "../ledger/ledger.js";
import { findSkills, pickSkill } from "../skill/find.js";
import { loadSuiteCached } from "../suite/cache.js";
import { loadSuite } from "../suite/load.js";
import { RatchetError } from "../util/errors.js";
import { isInside, relativePath } from "../util/files.js";
import { commitOf, entriesOf, GitError, git } from "../util/git.js";
import { CANDIDATES, LEDGER } from "../util/layout.js";
import { recoverDecision } from "./decision-commit.js";

/** The flags that override the config for one command. */
export interface Overrides {
  provider?: Provider;
  model?: string;
  concurrency?: number;
  repeats?: number;
  maxAttempts?: number;
  maxCalls?: number;
  maxUsd?: number;
  maxMinutes?: number;
}

const LARGE_LIBRARY = 50;

/** A user's repository as one command sees it. Each part is read once, on first use. */
export class Project {
  /** The folder that holds ratchet.yaml, or else the top of the git repository. */
  readonly root: string;
  readonly top: string;
  readonly config: Config;
  readonly ledger: Ledger;
  /** The models that have answered in a run that is not yet in the ledger. */
  answered: string[] | undefined;
  /** Off for decisions, which trust only the files. */
  cachesSuites = true;
  #skills: Skill[] | undefined;
  #head: Promise<string | null> | undefined;
  #codeOwners: ((path: string) => string[]) | undefined;
  readonly #suites = new Map<string, Promise<Suite | null>>();

  constructor(place: { root: string; top: string }, config: Config, ledger = new Ledger(place.root)) {
    this.root = place.root;
    this.top = place.top;
    this.config = config;
    this.ledger = ledger;
  }

  get skills(): Skill[] {
    this.#skills ??= findSkills(this.root, this.config.skills);
    return this.#skills;
  }

  /** A skill that can be run, by its name, its folder's name or its path. */
  skill(name: string): Skill {
    const skill = pickSkill(this.skills, name);
    if (skill.valid) return skill;
    const cause = skill.findings.find((finding) => finding.level === "error");
    throw new RatchetError("input", cause?.message ?? "This skill cannot be loaded.", { file: skill.path, ...cause });
  }

  suite(skill: Skill): Promise<Suite | null> {
    const load = this.cachesSuites && this.skills.length >= LARGE_LIBRARY ? loadSuiteCached : loadSuite;
    const suite = this.#suites.get(skill.path) ?? load(this.root, skill);
    this.#suites.set(skill.path, suite);
    return suite;
  }

  /** After its files were written. */
  forgetSuite(skill: Skill): void {
    this.#suites.delete(skill.path);
  }

  owners(skill: Skill): string[] {
    const { owners = {} } = this.config;
    const named = Object.hasOwn(owners, skill.name) ? owners[skill.name] : owners["*"];
    if (named) return [named].flat();
    this.#codeOwners ??= codeOwners(this.top);
    return this.#codeOwners(relativePath(this.top, join(this.root, skill.path, skill.entry)));
  }

  /** HEAD. Branches and decisions are built on it. */
  async head(): Promise<string> {
    this.#head ??= commitOf(this.root, "HEAD");
    const head = await this.#head;
    if (head) return head;
    throw new RatchetError("input", "This git repository has no commit yet.", {
      fix: 'Make one with `git add -A && git commit -m "Add skills"`.',
    });
  }

  /** Whether anything outside `ledger/` and `candidates/` differs from a commit, untracked files included. */
  async differsFrom(commit: string): Promise<boolean> {
    const paths = ["--", ".", `:(exclude)${LEDGER}`, `:(exclude)${CANDIDATES}`];
    // `status` and `diff` would refresh the user's index, which no command but a decision may write.
    const env = { GIT_OPTIONAL_LOCKS: "0" };
    const [uncommitted, committed] = await Promise.all([
      git(this.root, ["status", "--porcelain", "-z", "--branch", "--untracked-files=normal", ...paths], { env }),
      git(this.root, ["diff-tree", "-r", "-z", "--name-only", commit, "HEAD", ...paths]),
    ]);
    return entriesOf(uncommitted).length > 1 || committed !== "";
  }
}

export async function openProject(directory: string, overrides: Overrides = {}): Promise<Project> {
  const place = await locate(directory);
  await recoverDecision(place.root);
  return new Project(place, withOverrides(loadConfig(place.root), overrides));
}

export async function locate(directory: string): Promise<{ root: string; top: string }> {
  if (!statSync(directory, { throwIfNoEntry: false })?.isDirectory()) {
    throw new RatchetError("input", `There is no folder ${directory}.`);
  }
  const start = realpathSync(resolve(directory));
  const top = await git(start, ["rev-parse", "--show-toplevel"], { env: { LC_ALL: "C" } }).then(
    (output) => realpathSync(output.replace(/\n$/, "")),
    (cause) => {
      if (!(cause instanceof GitError)) throw cause;
      if (!/not a git repository/.test(cause.message)) throw new RatchetError("input", cause.message, { cause });
      throw new RatchetError("input", `${start} is not in a git repository.`, {
        fix: "Run `git init` and make a commit, or name a repository with -C.",
      });
    },
  );
  for (let folder = start; folder !== top && isInside(top, folder); folder = dirname(folder)) {
    if (existsSync(join(folder, CONFIG_FILE))) return { root: folder, top };
  }
  return { root: top, top };
}

function withOverrides(config: Config, flags: Overrides): Config {
  const { budget } = config;
  return {
    ...config,
    agent: overriddenAgent(config.agent, flags),
    concurrency: flags.concurrency ?? config.concurrency,
    repeats: flags.repeats ?? config.repeats,
    budget: {
      attempts: flags.maxAttempts ?? budget.attempts,
      calls: flags.maxCalls ?? budget.calls,
      usd: flags.maxUsd ?? budget.usd,
      minutes: flags.maxMinutes ?? budget.minutes,
    },
  };
}

function overriddenAgent(agent: Config["agent"], { provider = agent?.provider, model }: Overrides): Config["agent"] {
  if (!provider) return agent;
  // Another provider must not get this one's address, key or limits.
  const kept = provider === agent?.provider ? agent : { provider };
  const parsed = AgentSettings.safeParse({ ...kept, ...(model && { model }) });
  if (parsed.success) return parsed.data;
  throw new RatchetError("input", `${parsed.error.issues[0]?.message}.`, {
    fix: `Give --model, or set \`agent\` in ${CONFIG_FILE}.`,
  });
}
