import { statSync } from "node:fs";
import { dirname, posix, resolve } from "node:path";
import { namesIn, realPath } from "../../core/reach.js";
import type { Case } from "../../core/suite.js";
import { type Document, errorAt, partOf } from "../../parse/document.js";
import { RatchetError } from "../../util/errors.js";
import { isInside, relativePath } from "../../util/files.js";
import { readDocument } from "../case-file.js";
import { allowed, placeOf, wholeFile } from "../place.js";
import { dotnetDrafts } from "./dotnet.js";
import { type Draft, eachAt, keysOf, type Reader, type Skipped, skip, textAt } from "./draft.js";
import { evalDrafts, evalItems } from "./evals.js";
import { finish } from "./finish.js";
import { caseFolders, pluginDrafts } from "./plugin-evals.js";
import { promptfooDrafts } from "./promptfoo.js";
import { skillgradeDrafts } from "./skillgrade.js";
import { vallyDrafts } from "./vally.js";
import { wazaDrafts } from "./waza.js";

const READERS = {
  evals: evalDrafts,
  triggers: evalDrafts,
  promptfoo: promptfooDrafts,
  waza: wazaDrafts,
  vally: vallyDrafts,
  dotnet: dotnetDrafts,
  skillgrade: skillgradeDrafts,
} satisfies Record<string, (document: Document, reader: Reader) => Draft[]>;

export type Dialect = keyof typeof READERS | "claude-plugin";

export interface Imported {
  dialect: Dialect;
  /** The skill that was asked for, or else the one that the file names. */
  skill: string | null;
  /** All in the regression set. `casesToYaml` writes them. */
  cases: Case[];
  skipped: Skipped[];
}

/**
 * Converts another tool's eval file, or a folder of Claude Code's plugin evals. It writes nothing and runs nothing.
 * With `skill`, tests that are marked as another skill's are listed as skipped.
 */
export async function importCases(root: string, path: string, skill?: string): Promise<Imported> {
  const real = realPath(resolve(root, path));
  if (!real) throw new RatchetError("input", `There is no file ${path}.`, { fix: "Name an eval file." });
  const place = placeOf(root, [], "regression");
  const file = relativePath(place.root, real);
  const isFolder = statSync(real).isDirectory();
  const folder = isFolder ? file : posix.dirname(file);
  place.bases = posix.basename(folder) === "evals" ? [posix.dirname(folder), folder] : [folder];
  if (!isInside(place.root, real)) place.outside = projectOf(resolve(place.root, folder));
  allowed(place, real, file, wholeFile(file));
  const reader: Reader = { place, skill, skipped: [] };

  let dialect: Dialect = "claude-plugin";
  let drafts: Draft[];
  if (isFolder || /^(prompt\.md|case\.yaml)$/.test(posix.basename(file))) {
    const folders = caseFolders(place.root, folder);
    if (folders.length === 0)
      throw errorAt(wholeFile(file), "No prompt.md or case.yaml is here.", "Name the eval file itself.");
    drafts = pluginDrafts(folders, reader);
  } else {
    const document = readDocument(place, file);
    dialect = dialectOf(document);
    if (dialect !== "evals" && dialect !== "triggers") place.bases = [folder];
    reader.skill ??= textAt(document, "skill_name", "skill") ?? textAt(partOf(document, "tags"), "skill");
    drafts = READERS[dialect](document, reader);
  }

  const isOurs = (draft: Draft) => !skill || (draft.skill ?? skill) === skill;
  for (const draft of drafts.filter((draft) => !isOurs(draft))) {
    skip(reader, "case", draft.at, `It tests another skill, ${draft.skill}.`, draft.id);
  }
  const cases = await finish(drafts.filter(isOurs), reader);
  const [named, another] = new Set(drafts.map((draft) => draft.skill));
  return { dialect, skill: reader.skill ?? (another ? null : named) ?? null, cases, skipped: reader.skipped };
}

/** Several tools call their file eval.yaml, so only the shape tells them apart. */
function dialectOf(document: Document): keyof typeof READERS {
  const has = (at: Document, ...keys: string[]) => keysOf(at).some((key) => keys.includes(key));
  const items = evalItems(document) ?? [];
  const anyItem = (...keys: string[]) => items.some(({ item }) => has(item, ...keys));
  const holdsTests = Array.isArray(document.value) || has(document, "tests");
  if (has(document, "providers", "defaultTest") || (holdsTests && anyItem("vars", "assert"))) return "promptfoo";
  if (has(document, "prompts") && has(document, "tests")) return "promptfoo";
  if (has(document, "stimuli")) return "vally";
  if (has(document, "scenarios")) return "dotnet";
  if (eachAt(document, "tasks").some((task) => has(task, "instruction"))) return "skillgrade";
  if (has(document, "tasks", "inputs")) return "waza";
  if (items.length > 0) return anyItem("should_trigger") || items[0]?.triggers !== undefined ? "triggers" : "evals";
  const fix =
    "Ratchet imports evals.json, trigger lists, promptfoo, waza, Vally, dotnet, skillgrade and Claude Code's plugin evals.";
  throw errorAt(document, "No cases of a known shape are in this file.", fix);
}

/** How far the paths in a file from elsewhere may reach: its own repository, or else its folder and the skill's. */
function projectOf(folder: string): string {
  for (let above = folder; above !== dirname(above); above = dirname(above)) {
    if (namesIn(above).includes(".git")) return above;
  }
  return posix.basename(folder) === "evals" ? dirname(folder) : folder;
}
