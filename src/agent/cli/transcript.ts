import type { Step } from "../../core/agent.js";
import type { Skill } from "../../core/skill.js";
import { cutMiddle } from "../../util/text.js";
import { MAX_RESULT_CHARS } from "../conversation.js";
import { isEntry, LOAD_SKILL, skillsShown } from "../skill-tools.js";
import type { Tool } from "../tool.js";
import type { Action } from "./cli.js";

/** One program that prints files, and nothing after it. */
const ONLY_PRINTS = /^(cat|head|nl|sed -n) [^;&|<>`$\n]*$/;

/** Turns a CLI's actions into steps, with the suite's own tool names. `given` are the skills loaded from the start. */
export function stepsOf(actions: Action[], skills: Skill[], given: string[], tools: Map<string, Tool>) {
  const steps: Step[] = [];
  const loaded = [...given];
  for (const action of actions) {
    if (action.type === "text") {
      if (action.text.trim()) steps.push(action);
      continue;
    }
    const { mcp, ...call } = action;
    const { name, readOnly } = (mcp && tools.get(call.name)) || call;
    const opened = call.refused ? undefined : skills.find((skill) => onlyLoads(name, call.args, skill));
    if (!opened) steps.push({ ...call, name, readOnly, result: cutMiddle(call.result, MAX_RESULT_CHARS) });
    const shown = skillsShown(skills, JSON.stringify(call.args), call.result);
    for (const skill of opened ? [opened.name, ...shown] : shown) {
      if (loaded.includes(skill)) continue;
      loaded.push(skill);
      steps.push({ type: "skill", name: skill });
    }
  }
  return { steps, loaded };
}

/** Whether the call loads this skill and does nothing else, which makes it a `skill` step and not a tool call. */
function onlyLoads(tool: string, args: unknown, skill: Skill): boolean {
  const given = (key: string) => String((args as Record<string, unknown> | null)?.[key] ?? "").trim();
  if (tool === "Skill") return given("skill").replace(/^\//, "") === skill.name;
  if (tool === LOAD_SKILL) return given("name") === skill.name;
  if (tool === "Read" || tool === "read_file") return isEntry(skill, given("file_path") || given("path"));
  return ONLY_PRINTS.test(given("command")) && isEntry(skill, given("command").replace(/["']$/, ""));
}
