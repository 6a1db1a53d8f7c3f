import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { type Bindings, boundHash } from "../core/bindings.js";
import type { Role } from "../core/config.js";
import { isFile } from "../core/reach.js";
import { recordsOf } from "../core/record.js";
import type { Skill } from "../core/skill.js";
import type { Suite } from "../core/suite.js";
import { DEFAULT_LOCAL_MODEL } from "../model/local/default.js";
import { RatchetError } from "../util/errors.js";
import { isInside } from "../util/files.js";
import { hashOf, sha256 } from "../util/hash.js";
import { deploymentsOf, neighboursOf } from "./deployments.js";
import { overrulings } from "./judge-records.js";
import type { Project } from "./project.js";

type AgentBindings = Pick<Bindings, "agent" | "model" | "answered">;
const known = new WeakMap<Project, AgentBindings>();

/** What a skill's evidence would be bound to if it were taken now. */
export async function bindingsOf(project: Project, skill: Skill): Promise<Bindings> {
  const suite = await suiteOrNull(project, skill);
  const neighbours: Bindings["neighbours"] = {};
  let judged = suite?.settings.judgeGates ?? false;
  for (const neighbour of neighboursOf(project, skill)) {
    const theirs = await suiteOrNull(project, neighbour);
    const contract = theirs?.settings.product?.hash;
    judged ||= theirs?.settings.judgeGates ?? false;
    neighbours[neighbour.name] = {
      version: boundHash(neighbour.version),
      suite: theirs && boundHash(contract ? sha256(theirs.hash + contract) : theirs.hash),
    };
  }
  const product = suite?.settings.product;
  const { judge } = project.config;
  return {
    skill: skill.version,
    neighbours,
    deployments: boundHash(
      hashOf(
        deploymentsOf(project, skill)
          .map(({ members }) => members.map(({ name }) => name))
          .sort(),
      ),
    ),
    suite: suite?.hash ?? null,
    product: product ? { name: product.name, version: product.version, contract: product.hash } : null,
    judge:
      judged && judge
        ? hashOf([judge.model, roleHash(project.root, judge), ...overrulings(project.ledger, skill.name)])
        : null,
    ...agentBindings(project),
  };
}

export function agentBindings(project: Project): AgentBindings {
  const bindings = known.get(project) ?? readAgentBindings(project);
  known.set(project, bindings);
  return bindings;
}

/** A suite that cannot be read is bound as absent, so that one broken file does not hide every other skill. */
export async function suiteOrNull(project: Project, skill: Skill): Promise<Suite | null> {
  try {
    return await project.suite(skill);
  } catch (error) {
    if (error instanceof RatchetError) return null;
    throw error;
  }
}

function readAgentBindings({ root, config, ledger, answered }: Project): AgentBindings {
  if (!config.agent) return { agent: null, model: null, answered: [] };
  const agent = hashOf([roleHash(root, config.agent), config.sandbox]);
  const model = config.agent.model ?? (config.agent.provider === "local" ? DEFAULT_LOCAL_MODEL : null);
  const latest = recordsOf(ledger.records(), "run").findLast(
    (run) => run.agent === agent && run.model === model && run.answered.length > 0,
  );
  return { agent, model, answered: answered ?? latest?.answered ?? [] };
}

/** How a role signs in does not change what it answers, and may differ between clones. */
export function roleHash(root: string, { model: _model, apiKeyEnv: _key, login: _login, ...settings }: Role): string {
  const isOwnFile = (part: string): boolean => isInside(root, part) && isFile(resolve(root, part));
  const files = (settings.command ?? [])
    // A file may be named inside an argument, such as a line for `sh -c`.
    .flatMap((part) => (isOwnFile(part) ? part : part.split(/[\s='";&|<]+/).filter(isOwnFile)))
    .map((part) => sha256(readFileSync(resolve(root, part))));
  return hashOf([settings, files]);
}
