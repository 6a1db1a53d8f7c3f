import { lstatSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Workspace } from "../core/agent.js";
import { fault, ok, type Result } from "../core/call.js";
import type { Skill } from "../core/skill.js";
import { codeOf, messageOf } from "../util/errors.js";
import { relativePath } from "../util/files.js";
import { byCodeUnit } from "../util/hash.js";
import { isPresent, locate, readContained } from "../workspace/contained.js";
import { SKILLS_FOLDER } from "../workspace/skill-folders.js";
import { hasOtherFiles, readSkillFile, skillsShown } from "./skill-tools.js";
import { refused, served, type Tool, type ToolAnswer, textTool } from "./tool.js";

const PATH = "A path relative to the workspace.";
const MAX_LISTED = 500;

export function fileTools(workspace: Workspace, skills: Skill[]): Tool[] {
  /** The system's own message would put a temporary path in the transcript. */
  const guarded = (path: string, act: () => Result<ToolAnswer>) => {
    try {
      return act();
    } catch (error) {
      const code = codeOf(error);
      if (!code || code === "ENOSPC") return fault("outage", `The workspace failed: ${messageOf(error)}`);
      return refused(`${path} cannot be used (${code}).`);
    }
  };
  const read = (path: string) => {
    const file = readContained(workspace.path(), path);
    if ("problem" in file) return readSkillFile(skills, path) ?? refused(`${path} ${file.problem}.`);
    return file.text.includes("\0") ? refused(`${path} is not text.`) : served(file.text);
  };
  const write = (path: string, content: string) => {
    const real = locate(workspace.path(), path);
    if (real === null) return refused(`${path} is outside the workspace.`);
    if (isPresent(real) && !lstatSync(real).isFile()) return refused(`${path} is not a file.`);
    mkdirSync(dirname(real), { recursive: true });
    writeFileSync(real, content);
    return served(`Wrote ${path}.`);
  };
  const edit = (path: string, find: string, replace: string) => {
    const file = readContained(workspace.path(), path);
    if ("problem" in file) return refused(`${path} ${file.problem}.`);
    const parts = find ? file.text.split(find) : [file.text];
    if (parts.length === 2) return write(path, parts.join(replace));
    return refused(`"find" must occur once in ${path}, and occurs ${parts.length - 1} times.`);
  };
  return [
    textTool({
      name: "list_files",
      description: "List the files in the workspace.",
      takes: {},
      readOnly: true,
      run: () => guarded(".", () => served(listFiles(workspace.path()))),
    }),
    textTool({
      name: "read_file",
      description: "Read a text file.",
      takes: { path: PATH },
      readOnly: true,
      run: ({ path }) => guarded(path, () => read(path)),
    }),
    textTool({
      name: "write_file",
      description: "Create or replace a text file.",
      takes: { path: PATH, content: "The whole text of the file." },
      readOnly: false,
      run: ({ path, content }) => guarded(path, () => write(path, content)),
    }),
    textTool({
      name: "edit_file",
      description: "Replace one passage of a text file.",
      takes: { path: PATH, find: "Text that occurs exactly once in the file.", replace: "What takes its place." },
      readOnly: false,
      run: ({ path, find, replace }) => guarded(path, () => edit(path, find, replace)),
    }),
  ];
}

export function shellTool(workspace: Workspace, skills: Skill[]): Tool {
  const hasFiles = skills.some(hasOtherFiles);
  let installed = false;
  return textTool({
    name: "shell",
    description: `Run a shell command in the workspace.${hasFiles ? ` A skill's files are in ${SKILLS_FOLDER}/<name>.` : ""}`,
    takes: { command: "The command line." },
    readOnly: null,
    async run({ command }, signal) {
      try {
        if (!installed) workspace.install(skills);
        installed = true;
        const { exitCode, output } = await workspace.run(command, signal);
        const ending = exitCode === 0 ? "" : `\n[${exitCode === null ? "ended by a signal" : `exit code ${exitCode}`}]`;
        return ok({ text: output + ending, refused: exitCode !== 0, loads: skillsShown(skills, command, output) });
      } catch (error) {
        return fault("outage", `The shell could not start: ${messageOf(error)}`);
      }
    },
  });
}

/** Nearest first, so that a deep tree cannot crowd out the top level. Links are listed, not followed. */
function listFiles(work: string): string {
  const folders = [work];
  const paths: string[] = [];
  for (const folder of folders) {
    for (const entry of readdirSync(folder, { withFileTypes: true }).sort((a, b) => byCodeUnit(a.name, b.name))) {
      const path = join(folder, entry.name);
      if (!entry.isDirectory()) paths.push(relativePath(work, path));
      else if (entry.name !== ".git") folders.push(path);
    }
    if (paths.length > MAX_LISTED) return [...paths.slice(0, MAX_LISTED), "[more files are not listed]"].join("\n");
  }
  return paths.join("\n") || "The workspace is empty.";
}
