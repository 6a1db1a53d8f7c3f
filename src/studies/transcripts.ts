// Finds what the agent did on one case.
import { z } from "zod";
import { Transcript } from "../core/agent.js";
import { Arm } from "../core/evidence.js";
import { Grade, Outcome } from "../core/grade.js";
import { loadTranscript } from "../ledger/transcripts.js";
import { closest } from "../parse/suggest.js";
import type { Project } from "../project/project.js";
import { findVerdict, historyOf } from "../project/queue.js";
import { RatchetError } from "../util/errors.js";
import { groupBy } from "../util/group.js";
import { short } from "../util/hash.js";
import { listed } from "../util/text.js";
import { findRun, runsInOrder, trialsOf } from "./runs.js";

export const ShownTrial = z.object({
  skill: z.string(),
  arm: Arm,
  /** The start of the skill's version; null in the `without` arm. */
  version: z.string().nullable(),
  side: z.enum(["before", "after"]).optional(),
  outcome: Outcome,
  /** How many trials went exactly this way. Absent for a candidate, which cites one that is usual. */
  times: z.number().optional(),
  error: z.string().optional(),
  hash: z.string().nullable(),
  /** Null when it is not on this machine, or the trial left none. */
  transcript: Transcript.nullable(),
  grade: Grade.nullable(),
});
export type ShownTrial = z.infer<typeof ShownTrial>;

interface Asked {
  case: string;
  skill?: string;
  run?: string;
  arm?: Arm;
}
type Found = { run: string; trials: ShownTrial[] };
type Place = Pick<ShownTrial, "skill" | "arm"> & { case: string };

const WORST_FIRST: Outcome[] = ["fail", "error", "ungraded", "pass"];

const isAsked = (asked: Asked, { skill, arm, case: id }: Place): boolean =>
  id === asked.case && (asked.skill ?? skill) === skill && (asked.arm ?? arm) === arm;

/** The different ways that the case went in a run: with the skill first, and of those the failures. */
export function trialsOfRun(project: Project, asked: Asked): Found {
  const seen = new Set<string>();
  for (const run of asked.run ? [findRun(project, asked.run)] : runsInOrder(project).reverse()) {
    const all = trialsOf(project, run);
    for (const trial of all) seen.add(trial.case);
    const alike = groupBy(
      all.filter((trial) => isAsked(asked, trial)),
      ({ skill, arm, version, transcript, error }) => [[skill, arm, version, transcript, error?.message].join()],
    );
    const trials = [...alike.values()].flatMap((group) =>
      group.slice(0, 1).map(({ skill, arm, version, outcome, error, transcript }) => {
        const about = { skill, arm, version, outcome, times: group.length, error: error?.message };
        return { ...about, ...stored(project, transcript, run) };
      }),
    );
    const rank = ({ arm, outcome }: ShownTrial): number => (arm === "without" ? 4 : 0) + WORST_FIRST.indexOf(outcome);
    if (trials.length > 0) return { run, trials: trials.sort((a, b) => rank(a) - rank(b)) };
  }
  throw absent(asked.run ? "That run has no" : "No run has a", asked, seen);
}

export function trialsOfCandidate(project: Project, id: string, asked: Asked): Found {
  const { run, candidate, skill, base, version, detail } = project.ledger.open(findVerdict(historyOf(project), id));
  const cells = detail.evidence?.cells ?? [];
  const trials = cells
    .filter((cell) => isAsked(asked, cell))
    .flatMap((cell) =>
      (["before", "after"] as const).flatMap((side): ShownTrial[] => {
        const { passed, failed, errors, ungraded, transcript, why } = cell[side];
        if (passed + failed + errors + ungraded === 0) return [];
        const kept = stored(project, transcript, run);
        const usual = failed > passed ? "fail" : passed > 0 ? "pass" : errors > 0 ? "error" : "ungraded";
        const own = cell.skill === skill ? short((side === "before" ? base : version) ?? "") : null;
        const error = usual === "error" ? why.join(" ") : undefined;
        const outcome = kept.grade?.outcome ?? usual;
        return [{ skill: cell.skill, arm: cell.arm, version: own, side, outcome, error, ...kept }];
      }),
    );
  if (trials.length > 0) return { run, trials };
  throw absent(`The candidate ${candidate} has no`, asked, new Set(cells.map((cell) => cell.case)));
}

function stored(
  { root }: Project,
  hash: string | null,
  run: string,
): Pick<ShownTrial, "hash" | "transcript" | "grade"> {
  const { transcript = null, grade = null } = loadTranscript(root, hash ?? "", run) ?? {};
  return { hash, transcript, grade };
}

function absent(underTest: string, { case: id, skill, arm }: Asked, seen: Set<string>): RatchetError {
  const place = `${skill ? ` of ${skill}` : ""}${arm ? ` in the arm ${arm}` : ""}`;
  const near = seen.has(id) ? undefined : closest(id, [...seen]);
  const known = seen.size > 0 ? `These cases were run: ${listed([...seen], 10)}.` : "Run `ratchet eval` first.";
  return new RatchetError("input", `${underTest} trial of a case "${id}"${place}.`, {
    fix: near ? `Did you mean ${near}?` : known,
  });
}
