import { History } from "../candidate/history.js";
import type { VerdictRecord } from "../core/record.js";
import type { Skill } from "../core/skill.js";
import { requireNoHeldoutCopy } from "../improver/heldout.js";
import { type Vetting, vetHandwritten, vetProposal } from "../improver/rules.js";
import { loadFile } from "../ledger/stored-files.js";
import { worthTesting } from "../loop/author.js";
import { guardPart, unguardedPart } from "../loop/part.js";
import { gateDraft } from "../loop/propose.js";
import { screenOf } from "../project/heldout-screen.js";
import type { Project } from "../project/project.js";
import { isCurrent } from "../project/queue.js";
import { rebuilt, rebuiltStack } from "../project/stored-changes.js";
import type { SkillUnderTest } from "../project/under-test.js";
import type { Run } from "../run/run.js";
import { reapplyProposal } from "../skill/edit.js";
import { withFiles } from "../skill/load.js";
import { RatchetError } from "../util/errors.js";
import { bytesOf, type Files, hashFile, storeBytes } from "../util/files.js";
import type { Baseline } from "../verdict/baseline.js";
import { mergeLines } from "./merge.js";

const DECIDED = { adopt: "adopted", reject: "rejected", rollback: "rolled back" };

/** The candidate that a retest of this one would gate. It throws if there is none. */
export function retestable(history: History, asked: VerdictRecord): VerdictRecord {
  const verdict = history.successor(asked);
  for (const { candidate } of [asked, verdict]) {
    const decision = history.decisions.get(candidate);
    if (!decision) continue;
    const problem = `${candidate} was ${DECIDED[decision.type]} by ${decision.by}, so it is not tested again.`;
    throw new RatchetError("refused", problem);
  }
  if (verdict.verdict !== "invalid") return verdict;
  throw new RatchetError("refused", `${verdict.candidate} is invalid. ${verdict.reasons.join(" ")}`, {
    fix: "Mend the change and run `ratchet propose`.",
  });
}

/** Rebases a candidate and gates it again. One whose verdict is current costs nothing. */
export async function retest(run: Run, baseline: Baseline, id: string): Promise<VerdictRecord> {
  const { project } = run;
  const { underTest } = baseline;
  const history = new History(run.history, project.skills);
  const asked = history.verdicts.get(id) ?? (new History(project.ledger.records()).verdicts.get(id) as VerdictRecord);
  const verdict = retestable(history, asked);
  const { candidate, author, why, proposal } = verdict;
  const note = (message: string): void => run.emit({ type: "note", level: "info", message });
  if (candidate !== id) note(`An earlier retest replaced ${id} with ${candidate}.`);
  if (isCurrent(history, verdict, underTest) && unguardedPart(verdict)) {
    const guarded = await guardPart(run, baseline, history.pending(verdict, underTest.skill.version));
    if (guarded) return guarded;
    throw new RatchetError(
      "incomplete",
      `The run ended before ${candidate} was guarded by itself. It stays queued as it was.`,
    );
  }
  if (isCurrent(history, verdict, underTest)) {
    note(`${candidate} is queued and its verdict is current, so there is nothing to test again.`);
    return verdict;
  }

  const { below, leftOut } = ancestorsOf(history, underTest, verdict);
  const base = rebuiltStack(project.ledger, underTest.skill, below);
  const sameBase = base.version === verdict.base;
  const skill = sameBase ? rebuilt(project.ledger, base, verdict) : rebased(project, verdict, base);
  const screen = await screenOf(project);
  if (author !== "improver") requireNoHeldoutCopy(base, skill, screen);
  const vetting = await worthTesting(project, history, screen, base, vet(project, underTest, verdict, base, skill));
  if (vetting.problems.length > 0) {
    throw refusal(verdict, `${candidate} is not valid on the skill as it is now. ${vetting.problems.join(" ")}`);
  }
  const earlier = verdict.verdict === "regressed" ? [`An earlier test found a loss. ${verdict.reasons[0]}`] : [];
  const draft = {
    author,
    why,
    proposal,
    vetting: { ...vetting, notes: [...vetting.notes, ...leftOut, ...earlier] },
    ...(sameBase ? { id: candidate, replaces: verdict.replaces } : { replaces: candidate }),
  };
  return gateDraft(run, baseline, draft, below);
}

/** The stack up to the nearest ancestor that is still queued and current. With none, the change goes on the active skill. */
function ancestorsOf(
  history: History,
  underTest: SkillUnderTest,
  verdict: VerdictRecord,
): { below: VerdictRecord[]; leftOut: string[] } {
  const leftOut: string[] = [];
  if (verdict.base === underTest.skill.version) return { below: [], leftOut };
  for (const each of history.stack(verdict).slice(0, -1).reverse()) {
    const ancestor = history.successor(each);
    if (isCurrent(history, ancestor, underTest) && !ancestor.trade) {
      return { below: history.pending(ancestor, underTest.skill.version), leftOut };
    }
    const decision = history.decisions.get(ancestor.candidate);
    if (decision?.type === "adopt") continue;
    const state = decision ? DECIDED[decision.type] : history.isWaiting(ancestor) ? "stale" : "dropped";
    leftOut.push(`It leaves out the change of ${ancestor.candidate} (${state}), which it was built on.`);
  }
  return { below: [], leftOut };
}

function rebased({ root, ledger }: Project, verdict: VerdictRecord, base: Skill): Skill {
  const { proposal } = verdict;
  const applied = proposal && reapplyProposal(base, proposal);
  if (applied && "skill" in applied) return applied.skill;

  const files: Files = { ...base.files };
  for (const [path, { before, after, executable }] of Object.entries(ledger.open(verdict).detail.changes)) {
    const present = base.files[path];
    const now = present ? hashFile(present) : null;
    if (now === after) continue;
    if (now === before) {
      if (after) files[path] = storeBytes(loadFile(root, after), executable);
      else delete files[path];
      continue;
    }
    const merged =
      present && before && after && mergeLines(loadFile(root, before), bytesOf(present), loadFile(root, after));
    if (!merged) {
      const problem = `${verdict.candidate} conflicts with the skill as it is now: the text that it changes is no longer there.`;
      throw refusal(verdict, problem, `${base.path}/${path}`);
    }
    files[path] = storeBytes(merged, present.executable);
  }
  return withFiles(base, files);
}

/** The gate's earlier word is what a retest asks again, so it bars nothing. */
function vet(
  { config }: Project,
  underTest: SkillUnderTest,
  { author, proposal }: VerdictRecord,
  base: Skill,
  candidate: Skill,
): Vetting {
  if (candidate.version === base.version) {
    return { skill: null, problems: ["The skill already has this change."], notes: [] };
  }
  const cases = underTest.suite.cases.filter((each) => each.set === "regression");
  if (author === "improver" && proposal) {
    const { maxEditChars } = config.gate;
    const vetting = vetProposal({ skill: base, proposal, cases, earlier: [], maxEditChars, neverLoaded: false });
    if (vetting.skill?.version === candidate.version) return vetting;
  }
  return vetHandwritten({ base, candidate, cases, earlier: [] });
}

function refusal({ candidate }: VerdictRecord, problem: string, file?: string): RatchetError {
  const fix = `Reject it, or redo candidates/${candidate}/change.patch by hand and run \`ratchet propose\`. Nothing was spent.`;
  return new RatchetError("refused", problem, { file, fix });
}
