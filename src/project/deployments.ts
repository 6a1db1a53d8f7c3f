import { readFileSync } from "node:fs";
import { join } from "node:path";
import { CONFIG_FILE } from "../core/config.js";
import type { Skill } from "../core/skill.js";
import { pickSkill, usableByName } from "../skill/find.js";
import { RatchetError } from "../util/errors.js";
import { groupBy } from "../util/group.js";
import { oncePer } from "../util/once.js";
import type { Project } from "./project.js";

export interface Deployment {
  name: string;
  /** The usable skills, one for each name. */
  members: Skill[];
}

export function allDeployments(project: Project): Deployment[] {
  return readOnce(project).all;
}

/** The deployments in which a skill has neighbours, with this version of it among the members. */
export function deploymentsOf(project: Project, skill: Skill): Deployment[] {
  return sharedDeployments(project, skill).map(({ name, members }) => ({
    name,
    members: members.map((member) => (member.name === skill.name ? skill : member)),
  }));
}

/** The same with the active versions, as objects that all members share. Two with the same members count as one. */
export function sharedDeployments(project: Project, skill: Skill): Deployment[] {
  return readOnce(project).byMember.get(skill.name) ?? [];
}

const readOnce = oncePer((project: Project) => {
  const all = readDeployments(project);
  const namesOf = ({ members }: Deployment): string[] => members.map(({ name }) => name);
  const shared = all.filter(({ members }) => members.length > 1);
  const distinct = [...groupBy(shared, (each) => [namesOf(each).join("/")]).values()].flatMap((same) => same[0] ?? []);
  return { all, byMember: groupBy(distinct, namesOf) };
});

function readDeployments(project: Project): Deployment[] {
  const { skills, config } = project;
  const usable = (members: Skill[]): Skill[] => {
    return [...usableByName(members).values()].sort((a, b) => (a.name < b.name ? -1 : 1));
  };
  if (!config.deployments) return [{ name: "all", members: usable(skills) }];
  const byName = new Map(skills.map((skill) => [skill.name, skill] as const).reverse());
  return Object.entries(config.deployments).map(([name, members]) => ({
    name,
    members: usable(members.map((member) => byName.get(member) ?? pickMember(project, name, member))),
  }));
}

function pickMember(project: Project, deployment: string, member: string): Skill {
  try {
    return pickSkill(project.skills, member);
  } catch (error) {
    if (!(error instanceof RatchetError)) throw error;
    const lines = readFileSync(join(project.root, CONFIG_FILE), "utf8").split("\n");
    const start = lines.findIndex((line) => line.includes("deployments"));
    const line = lines.findIndex((text, index) => index >= start && text.includes(member)) + 1;
    throw new RatchetError("input", `In the deployment ${deployment}: ${error.problem}`, {
      file: CONFIG_FILE,
      line,
      fix: error.fix,
    });
  }
}
