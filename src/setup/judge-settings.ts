// The two settings that let prose criteria gate: a judge in the config, and `judge.gates` in a suite.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type Document, parseDocument } from "yaml";
import { CONFIG_FILE, type Role } from "../core/config.js";
import { namesIn } from "../core/reach.js";
import type { Skill } from "../core/skill.js";
import type { Suite } from "../core/suite.js";
import { readText } from "../parse/document.js";
import { suiteFolder } from "../suite/load.js";
import { SETTINGS_FILE } from "../suite/settings.js";
import { writeSettings } from "./config-text.js";

/** Names `judge` in the config and lets it gate this suite, each only where the owner has not chosen. */
export function bringInJudge(root: string, skill: Skill, judge: Role): void {
  if (!hasChosenGating(root, skill)) setJudge(root, settingsFileOf(root, skill), { gates: true });
  if (!namesJudge(root)) setJudge(root, CONFIG_FILE, judge);
}

export function namesJudge(root: string): boolean {
  return Boolean(documentAt(root, CONFIG_FILE).get("judge"));
}

/** Whether the judge gates this suite, or will, since the owner has not said otherwise. */
export function mayGate(root: string, skill: Skill, { settings }: Suite): boolean {
  return settings.judgeGates || !hasChosenGating(root, skill);
}

function hasChosenGating(root: string, skill: Skill): boolean {
  return documentAt(root, settingsFileOf(root, skill)).hasIn(["judge", "gates"]);
}

function settingsFileOf(root: string, skill: Skill): string {
  const folder = suiteFolder(root, skill, "regression");
  return `${folder}/${namesIn(join(root, folder)).find((name) => SETTINGS_FILE.test(name)) ?? "suite.yaml"}`;
}

function documentAt(root: string, file: string): Document {
  return parseDocument(existsSync(join(root, file)) ? readText(root, file) : "");
}

/** Comments and line endings stay. */
function setJudge(root: string, file: string, value: object): void {
  const document = documentAt(root, file);
  document.set("judge", document.createNode(value));
  const path = join(root, file);
  const ending = existsSync(path) && readFileSync(path).includes("\r") ? "\r\n" : "\n";
  writeSettings(path, document.toString({ lineWidth: 0 }).replaceAll("\n", ending));
}
