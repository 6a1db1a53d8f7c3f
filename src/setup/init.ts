import { appendFileSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { CONFIG_FILE, Role } from "../core/config.js";
import { loadConfig } from "../core/config-file.js";
import { findSkillPaths } from "../skill/find.js";
import { RatchetError } from "../util/errors.js";
import { relativePath, writeAtomic } from "../util/files.js";
import { CANDIDATES, LEDGER, SCRATCH } from "../util/layout.js";
import { type AgentChoice, agentText, configText, writeSettings } from "./config-text.js";
import { githubWorkflows } from "./workflows.js";

export interface Written {
  written: string[];
  /** Files that were already there, and were left as they are. */
  kept: string[];
}

/** Adds what a repository lacks. It never replaces a file, so it can be run again. */
export function initialise(
  { root, top }: { root: string; top: string },
  agent: AgentChoice | null,
  ci: boolean,
): Written {
  const problem = agent && Role.safeParse(agent).error?.issues[0];
  if (problem)
    throw new RatchetError("input", `${problem.message}.`, {
      fix: `Give --model, or write \`agent\` in ${CONFIG_FILE}.`,
    });
  const result: Written = { written: [], kept: [] };
  const create = (path: string, text: string | Buffer): void => {
    const exists = existsSync(path);
    if (!exists) writeAtomic(path, text);
    result[exists ? "kept" : "written"].push(relativePath(root, path));
  };

  if (agent && existsSync(join(root, CONFIG_FILE))) {
    addAgent(root, agent);
    result.written.push(CONFIG_FILE);
  } else create(join(root, CONFIG_FILE), configText(agent, unusualFolders(root)));
  const config = loadConfig(root);

  const folders = ["suites", "heldout", CANDIDATES, LEDGER];
  if (findSkillPaths(root, config.skills).length === 0) folders.unshift("skills");
  for (const folder of folders) mkdirSync(join(root, folder), { recursive: true });
  if (ignoreScratch(join(root, ".gitignore"))) result.written.push(".gitignore");
  if (ci)
    for (const [path, text] of Object.entries(githubWorkflows(config, relativePath(top, root))))
      create(join(top, path), text);
  return result;
}

function addAgent(root: string, agent: AgentChoice): void {
  const path = join(root, CONFIG_FILE);
  const byHand = new RatchetError(
    "input",
    "The agent was not written, since this file already has one or cannot be added to.",
    { file: CONFIG_FILE, fix: "Edit `agent` there." },
  );
  if (loadConfig(root).agent) throw byHand;
  const before = readFileSync(path);
  // In place of the commented example, where that is still there.
  const example = /^# agent:\n(# {3}.*\n)+/m;
  const text = before.toString("latin1");
  const added = Buffer.from(agentText(agent)).toString("latin1");
  const after = example.test(text) ? text.replace(example, () => added) : `${text}\n${added}`;
  writeSettings(path, Buffer.from(after, "latin1"));
  try {
    loadConfig(root);
  } catch {
    writeSettings(path, before);
    throw byHand;
  }
}

/** The folders to search, if some skills are outside the default ones. */
function unusualFolders(root: string): string[] | null {
  const usual = new Set(findSkillPaths(root, undefined));
  const all = findSkillPaths(root, ["."]);
  if (all.every((path) => usual.has(path))) return null;
  const parents = new Set(all.map((path) => posix.dirname(path)));
  return parents.has(".") ? ["."] : [...new Set([...parents].map((path) => path.split("/")[0] ?? path))];
}

function ignoreScratch(path: string): boolean {
  const text = existsSync(path) ? readFileSync(path, "utf8") : "";
  if (text.split(/\r?\n/).some((each) => each.replace(/^\/|\/$/g, "") === SCRATCH)) return false;
  appendFileSync(path, `${text && !text.endsWith("\n") ? "\n" : ""}${SCRATCH}/\n`);
  return true;
}
