import { posix } from "node:path";
import type { Result } from "../core/call.js";
import type { Skill } from "../core/skill.js";
import { listed } from "../util/text.js";
import { SKILLS_FOLDER } from "../workspace/workspace.js";
import { refused, served, type Tool, type ToolAnswer, textTool } from "./tool.js";

export const LOAD_SKILL = "load_skill";
const LISTED_FILES = 50;
/** Shorter lines, such as headings, turn up in other text by chance. */
const TELLING_LINE = 20;

/** `load_skill` where there is something to choose, and `read_skill_file` where a skill has more than its entry. */
export function skillTools(skills: Skill[], onDemand: boolean): Tool[] {
  const withSkill = (name: string, use: (skill: Skill) => Result<ToolAnswer>) => {
    const skill = skills.find((skill) => skill.name === name.trim());
    const names = skills.map((skill) => skill.name);
    return skill ? use(skill) : refused(`There is no skill named "${name}". The skills are: ${listed(names, 50)}.`);
  };
  const load = textTool({
    name: LOAD_SKILL,
    description: "Load a skill's instructions.",
    takes: { name: "The skill's name." },
    readOnly: true,
    run: ({ name }) => withSkill(name, (skill) => served(skill.body + filesNote(skill), [skill.name])),
  });
  const read = textTool({
    name: "read_skill_file",
    description: "Read a file that belongs to a skill, such as a reference that its instructions name.",
    takes: { name: "The skill's name.", path: "The file's path in the skill's folder." },
    readOnly: true,
    run: ({ name, path }) =>
      withSkill(
        name,
        (skill) =>
          readSkillFile([skill], path) ??
          refused(`${skill.name} has no file ${path}. It has: ${listed(Object.keys(skill.files), LISTED_FILES)}.`),
      ),
  });
  const hasFiles = skills.some((skill) => otherFiles(skill).length > 0);
  return [...(onDemand && skills.length > 0 ? [load] : []), ...(hasFiles ? [read] : [])];
}

/** Reads `../skills/<name>/<file>`, or a bare path that exactly one of the skills has. Null if there is no such file. */
export function readSkillFile(skills: Skill[], path: string): Result<ToolAnswer> | null {
  const wanted = posix.normalize(path);
  const [found, ...others] = skills.flatMap((skill) => {
    const folder = `${SKILLS_FOLDER}/${skill.name}/`;
    const own = wanted.startsWith(folder) ? wanted.slice(folder.length) : wanted;
    const file = Object.hasOwn(skill.files, own) ? skill.files[own] : undefined;
    return file ? [{ file, loads: own === skill.entry ? [skill.name] : [] }] : [];
  });
  if (!found || others.length > 0) return null;
  return found.file.encoding === "utf8" ? served(found.file.content, found.loads) : refused(`${path} is not text.`);
}

/** The skills whose instructions a shell command printed, however it named their files. */
export function skillsShown(skills: Skill[], command: string, output: string): string[] {
  if (!/skill|\.\./i.test(command)) return [];
  const isShown = (skill: Skill) => {
    const lines = skill.body.split("\n").flatMap((line) => line.trim() || []);
    const own = lines.filter((line) => skills.every((other) => other === skill || !other.body.includes(line)));
    const telling = own.filter((line) => line.length >= TELLING_LINE);
    if (telling.length > 0) return telling.some((line) => output.includes(line));
    return output.includes(skill.files[skill.entry]?.content.trim() || skill.body);
  };
  return skills.filter(isShown).map((skill) => skill.name);
}

function otherFiles(skill: Skill): string[] {
  return Object.keys(skill.files).filter((path) => path !== skill.entry);
}

function filesNote(skill: Skill): string {
  const paths = otherFiles(skill);
  if (paths.length === 0) return "";
  const folder = `${SKILLS_FOLDER}/${skill.name}`;
  return `\n\nThis skill's folder is ${folder}. read_skill_file reads its files: ${listed(paths, LISTED_FILES)}.`;
}
