import { blindTo } from "../agent/blind.js";
import { changesBetween, patchOf } from "../candidate/changes.js";
import type { History } from "../candidate/history.js";
import type { Attempt, Improver } from "../core/proposal.js";
import type { Skill } from "../core/skill.js";
import type { HeldoutScreen } from "../improver/heldout.js";
import { type Vetting, vetProposal } from "../improver/rules.js";
import type { Climb } from "../night/climb.js";
import type { Author } from "../night/search.js";
import type { Project } from "../project/project.js";
import type { Run } from "../run/run.js";
import { isNeverLoaded } from "../run/summary.js";
import { applyProposal } from "../skill/edit.js";
import { improverRole, ROLE_TIMEOUT } from "../trial/roles.js";
import { briefOf } from "./brief.js";
import { barred, ownersWord, type Setback, setbackOf, setbacksOf } from "./setbacks.js";

const patchBetween = (base: Skill, changed: Skill): Promise<string> =>
  patchOf(base.path, changesBetween(base.files, changed.files));

/** Adds two reasons not to spend: the agent would never see the change, or the owner has rejected it, on any base and in any clone. */
export async function worthTesting(
  { config }: Project,
  history: History,
  screen: HeldoutScreen,
  base: Skill,
  vetting: Vetting,
): Promise<Vetting> {
  const { skill, problems } = vetting;
  const unseen = skill && blindTo(config.agent, base, skill);
  if (unseen) return { ...vetting, problems: [...problems, unseen] };
  const refusal =
    skill && problems.length === 0 && history.rejection(base.name, skill.version, await patchBetween(base, skill));
  return refusal ? { ...vetting, problems: [`It repeats an earlier change: ${ownersWord(refusal, screen)}`] } : vetting;
}

/** The improver as a night's author. This is the only road from trials to an improver, and it leads through `screen`. */
export function authorOf(run: Run, improver: Improver, history: History, screen: HeldoutScreen): Author {
  const { root, ledger, config } = run.project;
  const setbacks = ({ baseline, rulings }: Climb): Setback[] => [
    ...setbacksOf(history, baseline.underTest, screen).filter(({ record }) => !rulings.has(record?.candidate ?? "")),
    ...[...rulings.values()].flatMap(setbackOf),
  ];

  // A person may have written their change while looking at held-out cases, so an improver hears only of its own.
  async function attemptOf(
    { head }: Climb,
    { record, proposal, reason, byOwner, mended, broke }: Setback,
  ): Promise<Attempt> {
    const applied = proposal && !record ? applyProposal(head.skill, proposal) : null;
    const fresh = applied && "skill" in applied ? await patchBetween(head.skill, applied.skill) : "";
    const patch = proposal && record ? ledger.open(record).detail.patch : fresh;
    return { proposal, patch, reason, byOwner, ...(mended && { mended, broke }) };
  }

  return {
    async propose(climb, repair) {
      const { name: skill, head, attempts: attempt } = climb;
      // A fresh clone has the outcomes of earlier trials, but few of their transcripts.
      const unseen = climb.failing.filter(
        (cell) => !head.variant.trials(cell).some(({ kept, outcome }) => kept && outcome === "fail"),
      );
      if (unseen.length > 0)
        await run.trials(
          skill,
          "measure",
          unseen.map((cell) => ({ variant: head.variant, cell })),
        );
      const rejected = await Promise.all(setbacks(climb).map((setback) => attemptOf(climb, setback)));
      const brief = screen.brief(briefOf(root, climb, rejected, repair));
      if (brief.failures.length === 0) return "The failures did not show again.";

      run.emit({ type: "phase", skill, phase: "propose" });
      const seconds = improverRole(config).timeout ?? ROLE_TIMEOUT;
      const result = await run.dispatcher.ask(skill, `propose ${attempt} ${head.skill.version}`, seconds, (call) =>
        improver.propose(brief, call),
      );
      if (!result.ok)
        return { kind: run.stopped ? "budget" : "outage", reason: `The improver failed: ${result.fault.message}` };
      const reply = result.value;
      if ("giveUp" in reply) return { kind: "gave-up", reason: `The improver gave up: ${reply.giveUp}` };
      if ("unusable" in reply) {
        run.emit({
          type: "note",
          level: "info",
          message: `${skill}: attempt ${attempt} gave no proposal. ${reply.unusable}`,
        });
        return reply.unusable;
      }
      for (const { find, replace, why } of reply.proposals)
        run.emit({ type: "proposal", skill, attempt, find, replace, why });
      return reply.proposals;
    },

    vet(climb, { skill, variant }, proposal) {
      const stacked = [...climb.ready, ...climb.stack].map(({ draft }) => ({
        proposal: draft.proposal,
        version: null,
        reason: "It is already in the skill.",
      }));
      const vetting = vetProposal({
        skill,
        proposal,
        cases: climb.baseline.underTest.suite.cases.filter((each) => each.set === "regression"),
        earlier: [...barred(setbacks(climb), skill.version), ...stacked],
        maxEditChars: config.gate.maxEditChars,
        neverLoaded: isNeverLoaded(variant, climb.visible),
      });
      return worthTesting(run.project, history, screen, skill, vetting);
    },
  };
}
