import { posix } from "node:path";
import type { Result } from "../core/call.js";
import type { Skill } from "../core/skill.js";
import { listed } from "../util/text.js";
import { installedFiles, inTree, placeOf, SKILLS_FOLDER } from "../workspace/skill-folders.js";
import { bodyOf, takesArguments } from "./placeholders.js";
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
    mayTake: skills.some(takesArguments) ? { args: "What the skill is to work on, from the request." } : {},
    readOnly: true,
    run: ({ name, args }) =>
      withSkill(name, (skill) => served(bodyOf(skill, String(args ?? "")) + filesNote(skill), [skill.name])),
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
          readSkillFile(skills, path, [skill]) ??
          refused(
            `${skill.name} has no file ${path}. It has: ${listed([skill.entry, ...otherFiles(skill)], LISTED_FILES)}.`,
          ),
      ),
  });
  return [...(onDemand && skills.length > 0 ? [load] : []), ...(skills.some(hasOtherFiles) ? [read] : [])];
}

/** Reads a path from the workspace, or one from the folder of exactly one of `from`. Null if there is no such file. */
export function readSkillFile(skills: Skill[], path: string, from = skills): Result<ToolAnswer> | null {
  const files = installedFiles(skills);
  const placesOf = (path: string) => {
    if (!path.startsWith(`${SKILLS_FOLDER}/`)) return from.map((skill) => posix.join(placeOf(skill), path));
    const [first = "", ...rest] = path.slice(SKILLS_FOLDER.length + 1).split("/");
    const linked = skills.find(({ name }) => name === first);
    return [posix.join(linked ? placeOf(linked) : first, ...rest)];
  };
  const places = [path, posix.normalize(path)].flatMap(placesOf).filter((place) => Object.hasOwn(files, place));
  const [place = ""] = places;
  const file = files[place];
  if (!file || places.some((other) => files[other] !== file)) return null;
  const loads = skills.filter((skill) => isEntry(skill, `${SKILLS_FOLDER}/${place}`)).map(({ name }) => name);
  return file.encoding === "utf8" ? served(file.content, loads) : refused(`${path} is not text.`);
}

/** Whether a path from the workspace is the skill's SKILL.md. */
export function isEntry({ name, path, entry }: Skill, given: string): boolean {
  const places = [name, inTree(path)].flatMap((place) => [`${place}/${entry}`, `${place}/SKILL.md`]);
  return places.some((place) => given.endsWith(`${SKILLS_FOLDER}/${place}`));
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

export function hasOtherFiles(skill: Skill): boolean {
  return otherFiles(skill).length > 0;
}

function otherFiles({ files, entry, path, shared = {} }: Skill): string[] {
  const own = Object.keys(files).filter((file) => file !== entry);
  return [...own, ...Object.keys(shared).map((file) => posix.relative(path, file))];
}

function filesNote(skill: Skill): string {
  const paths = otherFiles(skill);
  if (paths.length === 0) return "";
  const folder = `${SKILLS_FOLDER}/${placeOf(skill)}`;
  return `\n\nThis skill's folder is ${folder}. read_skill_file reads its files: ${listed(paths, LISTED_FILES)}.`;
}
