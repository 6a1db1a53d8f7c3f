import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { type Bindings, boundHash } from "../core/bindings.js";
import type { Role } from "../core/config.js";
import { type Roster, withNeighbours } from "../core/neighbours.js";
import { isFile } from "../core/reach.js";
import { recordsOf } from "../core/record.js";
import { type Skill, sharedHash } from "../core/skill.js";
import type { Suite } from "../core/suite.js";
import { DEFAULT_LOCAL_MODEL } from "../model/local/default.js";
import { onProblem } from "../util/errors.js";
import { hashFiles, isInside } from "../util/files.js";
import { hashOf, sha256 } from "../util/hash.js";
import { oncePer } from "../util/once.js";
import { type Deployment, sharedDeployments } from "./deployments.js";
import { overrulings } from "./judge-records.js";
import type { Project } from "./project.js";

type AgentBindings = Pick<Bindings, "agent" | "model" | "answered">;

/** What the skills of the same deployments have in common. */
interface Common {
  members: Skill[];
  roster: Roster;
  deployments: string;
  /** The members whose suites let the judge gate. */
  judged: string[];
}

const commonsOf = oncePer((_project: Project) => new Map<string, Promise<Common>>());

/** What a skill's evidence would be bound to if it were taken now. */
export async function bindingsOf(project: Project, skill: Skill): Promise<Bindings> {
  const suite = await suiteOrNull(project, skill);
  const common = await commonTo(project, sharedDeployments(project, skill));
  const judged = suite?.settings.judgeGates || common.judged.some((name) => name !== skill.name);
  const product = suite?.settings.product;
  const { judge } = project.config;
  const own = {
    skill: skill.version,
    shared: sharedHash(skill, common.members),
    deployments: common.deployments,
    suite: suite?.hash ?? null,
    product: product ? { name: product.name, version: product.version, contract: product.hash } : null,
    judge:
      judged && judge
        ? hashOf([judge.model, roleHash(project.root, judge), ...overrulings(project.ledger, skill.name)])
        : null,
    ...agentBindings(project),
  };
  return withNeighbours(own, { roster: () => common.roster, skill: skill.name });
}

/** Adds the skills that some trials loaded, where the body of no other skill can have reached them. */
export function withLoaded({ config, skills }: Project, bindings: Bindings, loaded: Iterable<string>): Bindings {
  const { agent } = config;
  // Other agents read files by their own means, and say only part of what they read.
  const watched = agent && ["local", "anthropic", "openai"].includes(agent.provider) && agent.loading !== "inline";
  if (!watched) return bindings;
  // A skill that another refers to can be read without being loaded.
  const shared = new Set(skills.flatMap((skill) => Object.keys(skill.shared ?? {})));
  const referred = skills.filter(({ path, entry }) => shared.has(`${path}/${entry}`)).map(({ name }) => name);
  return { ...bindings, loaded: [...new Set([...loaded, ...referred])].sort() };
}

function commonTo(project: Project, deployments: Deployment[]): Promise<Common> {
  const byNames = commonsOf(project);
  const key = JSON.stringify(deployments.map(({ name }) => name));
  const common = byNames.get(key) ?? readCommon(project, deployments);
  byNames.set(key, common);
  return common;
}

async function readCommon(project: Project, deployments: Deployment[]): Promise<Common> {
  const roster: Roster = {};
  const judged: string[] = [];
  const members = [...new Set(deployments.flatMap((each) => each.members))];
  for (const member of members) {
    const suite = await suiteOrNull(project, member);
    const contract = suite?.settings.product?.hash;
    if (suite?.settings.judgeGates) judged.push(member.name);
    const { [member.entry]: _entry, ...otherFiles } = member.files;
    const shared = sharedHash(member, members);
    roster[member.name] = {
      version: boundHash(member.version),
      suite: suite && boundHash(contract ? sha256(suite.hash + contract) : suite.hash),
      outline: boundHash(hashOf([member.description, member.frontMatter, hashFiles(otherFiles)])),
      ...(shared && { shared: boundHash(shared) }),
    };
  }
  const names = deployments.map((each) => each.members.map(({ name }) => name)).sort();
  return { members, roster, judged, deployments: boundHash(hashOf(names)) };
}

/** A suite that cannot be read is bound as absent, so that one broken file does not hide every other skill. */
export function suiteOrNull(project: Project, skill: Skill): Promise<Suite | null> {
  return project.suite(skill).catch(onProblem(() => null));
}

export const agentBindings = oncePer(({ root, config, ledger, answered }: Project): AgentBindings => {
  if (!config.agent) return { agent: null, model: null, answered: [] };
  const agent = hashOf([roleHash(root, config.agent), config.sandbox]);
  const model = config.agent.model ?? (config.agent.provider === "local" ? DEFAULT_LOCAL_MODEL : null);
  const latest = recordsOf(ledger.records(), "run").findLast(
    (run) => run.agent === agent && run.model === model && run.answered.length > 0,
  );
  return { agent, model, answered: answered ?? latest?.answered ?? [] };
});

/** How a role signs in and is reached does not change what it answers, may differ between clones, and may be secret. */
export function roleHash(root: string, role: Role): string {
  const { model: _model, apiKeyEnv: _key, login: _login, headers: _headers, stream: _stream, ...settings } = role;
  const isOwnFile = (part: string): boolean => isInside(root, part) && isFile(resolve(root, part));
  const files = (settings.command ?? [])
    // A file may be named inside an argument, such as a line for `sh -c`.
    .flatMap((part) => (isOwnFile(part) ? part : part.split(/[\s='";&|<]+/).filter(isOwnFile)))
    .map((part) => sha256(readFileSync(resolve(root, part))));
  return hashOf([settings, files]);
}
