import { join } from "node:path";
import { ARMS, type ArmSummary, type Evidence } from "../core/evidence.js";
import { armLabel, percent, score, whole } from "../core/format.js";
import type { BodyOf } from "../core/record.js";
import { writeAtomic } from "../util/files.js";
import { short } from "../util/hash.js";
import { CANDIDATES } from "../util/layout.js";
import { bullets, document, fenced, inline, table } from "../util/markdown.js";

/** Writes `candidates/<id>/`, for people to read. Nothing is ever read back from it: the ledger is the source. */
export function writeFolder(root: string, verdict: BodyOf<"verdict">): void {
  const files = {
    "change.patch": verdict.detail.patch,
    "reason.md": document(`# Why the ${verdict.author} proposed ${verdict.candidate}`, fenced(verdict.why)),
    "evidence.md": evidenceOf(verdict),
  };
  for (const [name, text] of Object.entries(files)) writeAtomic(join(root, CANDIDATES, verdict.candidate, name), text);
}

function evidenceOf(verdict: BodyOf<"verdict">): string {
  const { evidence } = verdict.detail;
  const { model, answered } = verdict.bindings;
  return document(
    `# ${inline(verdict.skill)} ${verdict.candidate}: ${verdict.verdict}`,
    bullets(verdict.reasons),
    table(
      ["base", "version", "model", "trials"],
      [
        [
          short(verdict.base),
          short(verdict.version ?? "none"),
          answered.join(", ") || model || "not named",
          String(verdict.trials),
        ],
      ],
    ),
    verdict.notes.length > 0 && `## For the reviewer\n\n${bullets(verdict.notes)}`,
    evidence && `## Arms\n\n${armsOf(evidence)}\n\n## Cases\n\n${cellsOf(evidence, verdict.skill)}`,
    verdict.limits.length > 0 && `## What this does not show\n\n${bullets(verdict.limits)}`,
  );
}

function armsOf({ before, after, cost }: Evidence): string {
  const rate = (arm: ArmSummary | undefined): string =>
    arm?.interval ? `${percent(arm.mean)} (${percent(arm.interval.low)} to ${percent(arm.interval.high)})` : "";
  const rows = ARMS.filter((arm) => before[arm]).map((arm) => [arm, rate(before[arm]), rate(after[arm])]);
  return table(
    ["", "before", "after"],
    [...rows, ["tokens a trial", whole(cost.before.tokens), whole(cost.after.tokens)]],
  );
}

function cellsOf({ cells }: Evidence, skill: string): string {
  const rows = cells
    .filter(({ after }) => after.passed + after.failed + after.errors > 0)
    .map((cell) => [
      cell.skill === skill ? cell.case : `${cell.skill}: ${cell.case}`,
      cell.set,
      armLabel(cell),
      score(cell.before),
      score(cell.after),
      cell.mark ?? "",
    ]);
  return table(["case", "set", "arm", "before", "after", ""], rows);
}
