import { existsSync } from "node:fs";
import { join } from "node:path";
import { History } from "../candidate/history.js";
import type { Skill } from "../core/skill.js";
import type { Case } from "../core/suite.js";
import { type HeldoutScreen, heldoutScreen } from "../improver/heldout.js";
import { loadTranscript } from "../ledger/transcripts.js";
import { readFolder } from "../skill/read-folder.js";
import { suiteFolder } from "../suite/load.js";
import { RatchetError } from "../util/errors.js";
import { oncePer } from "../util/once.js";
import type { Project } from "./project.js";

/** The screen for the held-out cases of every skill, also those that never ship with the one being improved. */
export const screenOf = oncePer(async (project: Project): Promise<HeldoutScreen> => {
  const cases = await Promise.all(project.skills.map((skill) => casesOf(project, skill)));
  return heldoutScreen(cases.flat(), () => answersShown(project));
});

/** A suite that does not load keeps its secrets: its held-out folder counts as the files of one case. */
async function casesOf(project: Project, skill: Skill): Promise<Case[]> {
  try {
    return (await project.suite(skill))?.cases ?? [];
  } catch (error) {
    if (!(error instanceof RatchetError)) throw error;
    const folder = suiteFolder(project.root, skill, "heldout");
    const path = join(project.root, folder);
    if (!existsSync(path)) return [];
    const { files } = readFolder(project.root, path, folder);
    const blank = { input: "", checkFiles: {}, tags: [], applies: true, checks: [], hash: "", line: 1 };
    return [{ ...blank, id: `${folder}/`, set: "heldout", file: folder, files }];
  }
}

/** The answers on held-out cases that an owner could read before deciding, and so may quote in a reason. */
function answersShown({ ledger, root }: Project): string[] {
  const { verdicts, decisions } = new History(ledger.records());
  return [...verdicts.values()]
    .filter(({ candidate }) => decisions.has(candidate))
    .flatMap((record) =>
      (ledger.open(record).detail.evidence?.cells ?? [])
        .flatMap(({ set, before, after }) => (set === "heldout" ? [before.transcript, after.transcript] : []))
        .flatMap((hash) => (hash && loadTranscript(root, hash, record.run)?.transcript.output) || []),
    );
}
