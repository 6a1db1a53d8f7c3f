import type { FileChange } from "../candidate/changes.js";
import type { Changes } from "../core/candidate.js";
import type { VerdictRecord } from "../core/record.js";
import type { Skill } from "../core/skill.js";
import type { Ledger } from "../ledger/ledger.js";
import { loadFile, saveFile } from "../ledger/stored-files.js";
import { withFiles } from "../skill/load.js";
import { RatchetError } from "../util/errors.js";
import { bytesOf, type Files, type StoredFile, storeBytes } from "../util/files.js";

export function saveChanges(root: string, changes: FileChange[]): Changes {
  const save = (file: StoredFile | null): string | null => file && saveFile(root, bytesOf(file));
  return Object.fromEntries(
    changes.map(({ path, before, after }) => [
      path,
      { before: save(before), after: save(after), executable: (after ?? before)?.executable ?? false },
    ]),
  );
}

/** The skill with the changed files as they were `before`, or as they are `after`. */
export function withChanges(root: string, skill: Skill, changes: Changes, which: "before" | "after"): Skill {
  const files: Files = { ...skill.files };
  for (const [path, change] of Object.entries(changes)) {
    const hash = change[which];
    if (hash) files[path] = storeBytes(loadFile(root, hash), change.executable);
    else delete files[path];
  }
  return withFiles(skill, files);
}

/** Rebuilds a candidate's exact version from its base and the ledger, so it never depends on a branch, which can move. */
export function rebuilt(ledger: Ledger, base: Skill, verdict: VerdictRecord): Skill {
  const skill = withChanges(ledger.root, base, ledger.open(verdict).detail.changes, "after");
  if (skill.version === verdict.version) return skill;
  throw new RatchetError(
    "refused",
    `The ledger's files do not give the version that ${verdict.candidate} was judged as.`,
    {
      fix: `Run \`ratchet retest ${verdict.candidate}\`.`,
    },
  );
}

/** The version at the top of a stack, which is given oldest first. */
export function rebuiltStack(ledger: Ledger, base: Skill, stack: VerdictRecord[]): Skill {
  return stack.reduce((skill, verdict) => rebuilt(ledger, skill, verdict), base);
}
