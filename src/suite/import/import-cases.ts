import { statSync } from "node:fs";
import { dirname, posix, resolve } from "node:path";
import { namesIn, realPath } from "../../core/reach.js";
import { type Document, errorAt, isRecord, partOf } from "../../parse/document.js";
import { RatchetError } from "../../util/errors.js";
import { isInside, relativePath } from "../../util/files.js";
import { readCaseFile, readDocument } from "../case-file.js";
import { allowed, placeOf, wholeFile } from "../place.js";
import { dotnetDrafts } from "./dotnet.js";
import {
  copiedFiles,
  type Draft,
  eachAt,
  flagAt,
  keysOf,
  type Reader,
  skip,
  tagsAt,
  textAt,
  turnsOf,
  unread,
} from "./draft.js";
import { evalDrafts, evalItems } from "./evals.js";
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

/** Another tool's file as it is read, before its cases are given to skills. */
export interface EvalFile extends Reader {
  file: string;
  dialect: keyof typeof READERS | "claude-plugin" | "csv";
  /** The skill that the file as a whole names. */
  skill?: string;
  drafts: Draft[];
}

/** Reads another tool's eval file, or a folder of Claude Code's plugin evals. It writes nothing and runs nothing. */
export async function readEvals(root: string, path: string): Promise<EvalFile> {
  const real = realPath(resolve(root, path));
  if (!real) throw new RatchetError("input", `There is no file ${path}.`, { fix: "Name an eval file." });
  const place = placeOf(root, [], "regression");
  const file = relativePath(place.root, real);
  const isFolder = statSync(real).isDirectory();
  const folder = isFolder ? file : posix.dirname(file);
  place.bases = posix.basename(folder) === "evals" ? [posix.dirname(folder), folder] : [folder];
  if (!isInside(place.root, real)) place.outside = projectOf(resolve(place.root, folder));
  allowed(place, real, file, wholeFile(file));
  const reader: Reader = { place, skipped: [] };

  if (isFolder || /^(prompt\.md|case\.yaml)$/.test(posix.basename(file))) {
    const folders = caseFolders(place.root, folder);
    if (folders.length > 0) return { ...reader, file, dialect: "claude-plugin", drafts: pluginDrafts(folders, reader) };
    throw errorAt(wholeFile(file), "No prompt.md or case.yaml is here.", "Name the eval file itself.");
  }
  if (/\.csv$/i.test(file))
    return { ...reader, file, dialect: "csv", drafts: (await readCaseFile(place, file)).map(rowDraft) };
  const document = readDocument(place, file);
  const dialect = dialectOf(document);
  if (dialect !== "evals" && dialect !== "triggers") place.bases = [folder];
  noteSettings(document, reader);
  const skill = textAt(document, "skill_name", "skill", "skill_path") ?? textAt(partOf(document, "tags"), "skill");
  return { ...reader, file, dialect, skill, drafts: READERS[dialect](document, reader) };
}

/** Most of what a file says beside its cases is about how its own tool runs. These keys change what a case means. */
function noteSettings(document: Document, reader: Reader): void {
  if (evalItems(document)?.[0]?.item === document) return;
  for (const key of ["setup", "hooks", "extensions", "context", "system", "system_prompt", "files", "assertions"]) {
    const [at] = eachAt(document, key);
    if (at) skip(reader, "field", at, `\`${key}\` is for the whole file, and has no native form.`);
  }
  const marks = ["scoring", "defaults"].map((key) => partOf(document, key, "threshold"));
  const mark = marks.find((at) => Number(textAt(at)) < 1);
  if (mark) skip(reader, "doubt", mark, "There a case passes on a weighted score. Here each check must hold.");
}

/** A row has the native columns. */
function rowDraft(at: Document): Draft {
  const checkOf = (item: Document) => (isRecord(item.value) ? item.value : { contains: item.value });
  return {
    at,
    id: textAt(at, "id"),
    ...turnsOf(textAt(at, "input"), eachAt(at, "followUps")),
    note: textAt(at, "note"),
    tags: tagsAt(at),
    applies: flagAt(at, "applies"),
    checks: eachAt(at, "expected").map((item) => ({ at, check: checkOf(item) })),
    fixtures: copiedFiles(at, "files"),
    lost: unread(at, "id input followUps note tags applies expected files"),
  };
}

/** Several tools call their file eval.yaml, so only the shape tells them apart. */
export function dialectOf(document: Document): keyof typeof READERS {
  const has = (at: Document, ...keys: string[]) => keysOf(at).some((key) => keys.includes(key));
  const items = evalItems(document) ?? [];
  const anyItem = (...keys: string[]) => items.some(({ item }) => has(item, ...keys));
  const tests = Array.isArray(document.value) ? eachAt(document) : eachAt(document, "tests");
  if (has(document, "providers", "defaultTest") || tests.some((test) => has(test, "vars", "assert")))
    return "promptfoo";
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
