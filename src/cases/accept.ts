import type { Skill } from "../core/skill.js";
import type { Case, CaseSet, Check } from "../core/suite.js";
import type { Project } from "../project/project.js";
import { caseHash } from "../suite/case.js";
import { RatchetError } from "../util/errors.js";
import { buildChecks, buildFiles, newCase } from "./checks.js";
import { closeDraft, type Draft, draftFile } from "./drafts.js";
import { canRewrite, isNative, rewriteCase } from "./rewrite.js";
import { isSimilar } from "./similar.js";
import { SuiteChange } from "./suite-change.js";

export interface Accepted {
  id: string;
  skill: string;
  set: CaseSet;
  case: string;
  file: string;
}

interface Acceptance {
  root: string;
  change: SuiteChange;
  skill: Skill;
  cases: Case[];
  draft: Draft;
  checks: Check[];
}

/**
 * Writes all of these drafts as native cases, or none. After a crash, a case that is already there counts as written.
 * `owner` is their skill, where its name alone may not tell.
 */
export async function acceptDrafts(project: Project, drafts: Draft[], owner?: Skill): Promise<Accepted[]> {
  const { root } = project;
  const change = new SuiteChange(root);
  const accepted: Accepted[] = [];
  for (const draft of drafts) {
    const skill = owner ?? project.skill(draft.skill);
    const cases = (await project.suite(skill))?.cases ?? [];
    const checks = await buildChecks(draft.expected, draftFile(draft.id));
    const acceptance = { root, change, skill, cases, draft, checks };
    const { id, set, file } = draft.replaces ? convert(acceptance, draft.replaces) : append(acceptance);
    accepted.push({ id: draft.id, skill: skill.name, set, case: id, file });
  }
  await change.apply();
  for (const { id } of drafts) closeDraft(root, id);
  return accepted;
}

function append({ change, skill, cases, draft, checks }: Acceptance): Case {
  const { set, input, applies, tags, note } = draft;
  // The id may appear in a verdict, so it tells nothing of a held-out input.
  const item = newCase(
    { id: `${draft.origin}-${draft.id}`, set, input, applies, tags, checks, note },
    buildFiles(draft.files ?? [], draftFile(draft.id)),
  );
  const namesake = cases.find(({ id }) => id === item.id);
  if (namesake?.hash === item.hash) return namesake;
  const twin = namesake ?? cases.find((other) => other.set !== set && isSimilar(other.input, input));
  if (twin) throw refusal(draft, `is too like the case "${twin.id}" (${twin.file}:${twin.line})`);
  return { ...item, file: change.add(skill, set, item.id, [item]) };
}

function convert(acceptance: Acceptance, { id, hash, criteria }: NonNullable<Draft["replaces"]>): Case {
  const { root, change, skill, cases, draft, checks } = acceptance;
  const old = cases.find((item) => item.id === id);
  const kept = old?.checks.filter(
    (check) => check.kind !== "judge" || check.negated || !criteria.includes(check.criterion),
  );
  const isDone = JSON.stringify(old?.checks.slice(-checks.length)) === JSON.stringify(checks);
  if (old && old.hash !== hash && isDone) return old;
  if (!kept || old?.hash !== hash) throw refusal(draft, `was made from the case "${id}", which has changed since`);

  const content = { ...old, checks: [...kept, ...checks], tags: [...new Set([...old.tags, ...draft.tags])] };
  const item = { ...content, hash: caseHash(content) };
  // A native case takes the place of the one with its id in the skill's own eval file.
  if (!isNative(old)) return { ...item, file: change.add(skill, old.set, id, [item]) };

  change.edit(old.file, (text) => {
    const rewrite = { criteria, checks: draft.expected, tags: item.tags };
    const edited = canRewrite(root, old) ? rewriteCase(text, old, rewrite) : null;
    if (edited === null) throw refusal(draft, `cannot be written into ${old.file}`);
    return edited;
  });
  change.expect(skill, [item]);
  return item;
}

function refusal({ id }: Draft, problem: string): RatchetError {
  return new RatchetError("refused", `The draft ${id} ${problem}. Nothing was accepted.`, {
    fix: `Run \`ratchet cases discard ${id}\`.`,
  });
}
