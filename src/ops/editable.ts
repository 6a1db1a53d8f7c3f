import { existsSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { changesBetween } from "../candidate/changes.js";
import { openProject } from "../project/project.js";
import { findVerdict, historyOf } from "../project/queue.js";
import { rebuiltStack } from "../project/stored-changes.js";
import { readSkill } from "../skill/load.js";
import { RatchetError } from "../util/errors.js";
import { relativePath, writeFiles } from "../util/files.js";
import { short } from "../util/hash.js";
import { scratchFolder } from "../util/layout.js";

/** A copy of a candidate's files, for the owner to edit and give to `propose`. */
export interface Editable {
  folder: string;
  /** The folder, relative to the directory that was asked in. */
  shown: string;
  /** The text files that the candidate changed, or else the skill's entry. */
  files: string[];
  isEdited(): boolean;
  remove(): void;
}

/** A copy that is already there is kept as it is, because it may hold an edit that has not been gated. */
export async function editableCopy(directory: string, id: string): Promise<Editable> {
  const project = await openProject(directory);
  const history = historyOf(project);
  const verdict = findVerdict(history, id);
  const active = project.skill(verdict.skill);
  const stack = history.pending(verdict, active.version);
  if (verdict.version === null) throw new RatchetError("refused", `${id} could not be applied, so it has no files.`);
  if (stack.length === 0) {
    throw new RatchetError("refused", `${active.name} has changed since ${id}, and an edit of it would undo that.`, {
      fix: "Retest it first.",
    });
  }
  const version = rebuiltStack(project.ledger, active, stack);

  const edits = scratchFolder(project.root, "edits");
  const folder = join(edits, `${verdict.candidate}-${short(version.version)}`);
  if (!existsSync(folder)) {
    const unfinished = mkdtempSync(`${folder}.`);
    writeFiles(unfinished, version.files);
    renameSync(unfinished, folder);
  }
  const changed = changesBetween(active.files, version.files)
    .filter(({ after }) => after?.encoding === "utf8")
    .map(({ path }) => path);
  return {
    folder,
    shown: relativePath(directory, folder),
    files: (changed.length > 0 ? changed : [version.entry]).map((path) => join(folder, path)),
    isEdited: () => readSkill(project.root, folder).version !== version.version,
    remove: () => rmSync(folder, { recursive: true, force: true }),
  };
}
