import { History } from "../candidate/history.js";
import type { Proposal } from "../core/proposal.js";
import type { VerdictRecord } from "../core/record.js";
import type { Skill } from "../core/skill.js";
import type { AblationDetail } from "../core/studies.js";
import { type Ablation, ablate } from "../gate/ablate.js";
import { gateDraft, vetByHand } from "../loop/propose.js";
import { costsOf } from "../night/cost.js";
import { isCurrent } from "../project/queue.js";
import type { Cell } from "../project/under-test.js";
import { fill } from "../run/measure.js";
import type { Run } from "../run/run.js";
import { drive, type Source } from "../run/source.js";
import { rateOf, triggersOf } from "../run/summary.js";
import { Variant } from "../run/variant.js";
import { applyProposal, withoutEntryInstructions } from "../skill/edit.js";
import { listed, oneLine, plural } from "../util/text.js";
import { type Baseline, isMeasured } from "../verdict/baseline.js";
import type { Instructions } from "../verdict/instructions.js";
import { firstError } from "./errors.js";

const UNGATED = "The run ended before removing";

/** The regression cases, alone and with no skill. Held-out cases would steer a change here, and so wear out at once. */
export function ablationCells({ own, bare }: Baseline): { cells: Cell[]; bare: Cell[] } {
  const visible = ({ name }: Cell): boolean => name.set === "regression";
  return {
    cells: own.filter((cell) => visible(cell) && cell.name.arm === "alone"),
    bare: bare.filter((cell) => visible(cell) && cell.name.applies),
  };
}

/** Finds the instructions that carry the weight, and gates the removal of each harmful one. */
export async function ablateSkill(
  run: Run,
  baseline: Baseline,
  text: Instructions,
): Promise<{ detail: AblationDetail; verdicts: VerdictRecord[]; gated: boolean }> {
  const { skill, bindings } = baseline.underTest;
  const variant = new Variant([], run.book);
  const { cells } = ablationCells(baseline);
  run.require(cells.length * run.project.config.repeats, `measuring ${skill.name}`);
  await fill(run, skill.name, variant, cells);

  const counts = cells.map((cell) => variant.count(cell));
  const plan = ablate({ instructions: text.all.length, cases: counts, seed: run.seed("ablate") });
  const found = await drive(run, skill.name, plan, (ask) => ({
    variant: new Variant(),
    cell: { ...(cells[ask.case] as Cell), members: [text.without(ask.removed)] },
  }));
  const ids = (indexes: number[]): string[] => indexes.map((index) => cells[index]?.name.case ?? "");
  const unaided = await runWithout(run, baseline, variant, found);
  const complete =
    found.cases.every(({ unsettled }) => unsettled !== "budget" && unsettled !== "errors") &&
    unaided.every((cell) => isMeasured(variant, cell));

  const notes = [
    ...notesOf(baseline, variant, found, ids),
    ...(complete ? [] : firstError(variant, [...cells, ...unaided])),
  ];
  const verdicts = new Map<number, VerdictRecord>();
  for (const set of harmfulSets(found).slice(0, run.project.config.budget.attempts)) {
    const harms = ids([...new Set(set.flatMap((index) => found.instructions[index]?.harms ?? []))]);
    const gated = await gateRemoval(run, baseline, text, set, harms);
    if (typeof gated === "string") notes.push(gated);
    else for (const index of set) verdicts.set(index, gated);
  }

  const detail: AblationDetail = {
    file: text.file,
    instructions: text.all.map((instruction, index) => {
      const { effect = "none-detected", neededBy = [], harms = [] } = found.instructions[index] ?? {};
      const { line } = text.quote(instruction);
      const candidate = verdicts.get(index)?.candidate ?? null;
      return { line, text: instruction.text, effect, neededBy: ids(neededBy), harms: ids(harms), candidate };
    }),
    cases: found.cases.map(({ passing, unsettled }, index) => ({ id: ids([index]).join(), passing, unsettled })),
    passWithoutSkill: unaided.filter((cell) => (rateOf(variant, cell) ?? 0) > 0.5).map((cell) => cell.name.case),
    complete,
    notes,
  };
  const count = (effect: string): number => found.instructions.filter((each) => each.effect === effect).length;
  if (cells.some((cell) => rateOf(variant, cell) !== null)) {
    run.study("ablation", skill.name, {
      bindings: run.bound(bindings),
      summary: `Of ${plural(text.all.length, "instruction")}, ${count("needed")} needed and ${count("harmful")} harmful${complete ? "" : " (incomplete)"}.`,
      detail,
    });
  }
  const records = [...new Set(verdicts.values())];
  const open =
    notes.some((note) => note.startsWith(UNGATED)) || records.some(({ verdict }) => verdict === "inconclusive");
  return { detail, verdicts: records, gated: !open };
}

/**
 * Runs cases with no skill, and gives those cells. The search has already run each case with no instruction, so a case
 * that needed one is left out, and for one that needed none a single pass is enough.
 */
async function runWithout(run: Source, baseline: Baseline, variant: Variant, found: Ablation): Promise<Cell[]> {
  const { underTest } = baseline;
  const { cells, bare } = ablationCells(baseline);
  const passesWithNone = (cell: Cell): boolean | null => {
    const searched = found.cases[cells.findIndex((each) => each.case === cell.case)];
    return searched?.passing ? searched.passesWithNone : null;
  };
  const asked = bare.filter((cell) => passesWithNone(cell) !== false);
  await fill(run, underTest.skill.name, variant, asked, { repeats: 1, phase: "without" });
  const open = asked.filter((cell) => !passesWithNone(cell) || rateOf(variant, cell) !== 1);
  await fill(run, underTest.skill.name, variant, open, { phase: "without" });
  return asked;
}

/** Instructions that stand in for each other go together. One that some case needs stays. */
function harmfulSets({ cases, instructions }: Ablation): number[][] {
  const sets = cases.filter(({ passing }) => !passing).flatMap(({ sets }) => sets);
  const harmful = sets.filter((set) => set.every((index) => instructions[index]?.effect === "harmful"));
  return [...new Map(harmful.map((set) => [set.toSorted((a, b) => a - b).join(), set])).values()];
}

/** Gives the verdict, or a sentence that says why there is none. */
async function gateRemoval(
  run: Run,
  baseline: Baseline,
  text: Instructions,
  set: number[],
  harms: string[],
): Promise<VerdictRecord | string> {
  const { underTest } = baseline;
  const removed = text.at(set);
  const quoted = removed.map((each) => `"${oneLine(each.text, 120)}"`).join(" and ");
  const candidate = withoutEntryInstructions(underTest.skill, removed);
  const history = new History(run.history, run.project.skills);
  const waiting = [...history.verdicts.values()].findLast(
    (record) => record.version === candidate.version && isCurrent(history, record, underTest),
  );
  if (waiting) return waiting;

  const vetting = await vetByHand(run, baseline, candidate);
  if (vetting.problems.length > 0) return `Removing ${quoted} was not gated. ${vetting.problems.join(" ")}`;
  if (run.stopped || run.dispatcher.budget.callsLeft < costsOf(baseline, run.config.repeats, true).survey) {
    return `${UNGATED} ${quoted} could be gated. Go on with --resume.`;
  }
  const why = `Removes ${quoted}, which makes ${listed(harms)} fail.`;
  const proposal = proposalFor(underTest.skill, candidate, removed[0]?.text ?? "", why);
  return gateDraft(run, baseline, { author: "ablation", why, proposal, vetting });
}

/** The removal as one replacement, where one gives exactly these bytes. */
function proposalFor(base: Skill, candidate: Skill, text: string, why: string): Proposal | null {
  const options = [`${text}\n`, `${text}\n\n`, `${text} `, ` ${text}`, text];
  const proposals = options.map((find) => ({ file: base.entry, find, replace: "", why }));
  const gives = (proposal: Proposal): boolean => {
    const applied = applyProposal(base, proposal);
    return "skill" in applied && applied.skill.version === candidate.version;
  };
  return proposals.find(gives) ?? null;
}

function notesOf(
  baseline: Baseline,
  variant: Variant,
  { cases, instructions }: Ablation,
  ids: (indexes: number[]) => string[],
): string[] {
  const { skill } = baseline.underTest;
  const where = (test: (each: Ablation["cases"][number]) => boolean): string =>
    listed(ids(cases.flatMap((each, index) => (test(each) ? [index] : []))));
  const unlocated = where(({ unsettled }) => unsettled === "unlocated");
  const unsearched = where(({ unsettled }) => unsettled !== null && unsettled !== "unlocated");
  const failing = where(({ passing, sets, unsettled }) => !passing && sets.length === 0 && !unsettled);
  const others = Object.keys(skill.files).filter((path) => path !== skill.entry);
  return [
    instructions.some(({ effect }) => effect === "none-detected") &&
      '"No effect detected" is no licence to delete: it may mean that no passing case tests the instruction.',
    triggersOf(variant, ablationCells(baseline).cells)?.recall === 0 &&
      `${skill.name} was never loaded, so no instruction could have an effect. Mend its description first.`,
    unlocated && `Instructions matter to ${unlocated}, but no small set of them was confirmed as the reason.`,
    unsearched && `Errors, ungraded trials or a stop cut the search short for ${unsearched}.`,
    failing && `No removal was seen to mend ${failing}. \`ratchet improve ${skill.name}\` looks for wording that does.`,
    others.length > 0 && `Only the body of ${skill.entry} was varied, not ${listed(others)}.`,
  ].filter((note): note is string => Boolean(note));
}
