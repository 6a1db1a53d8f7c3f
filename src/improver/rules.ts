import { editsOf, MAX_EDITS, type Proposal } from "../core/proposal.js";
import type { Skill } from "../core/skill.js";
import type { Case } from "../core/suite.js";
import { applyEdit, applyProposal, difference } from "../skill/edit.js";
import { graderTalk } from "../skill/grader-talk.js";
import { canonical } from "../util/hash.js";
import { listed, oneLine } from "../util/text.js";
import { capabilitiesAdded, isProse } from "./capabilities.js";
import { type ChangedText, copiesFrom, termsFrom } from "./copying.js";
import { textsOf } from "./material.js";
import { type Scope, scopeOfLines, scopeOfProse, squeeze } from "./scope.js";

/** A change that was dropped or rejected, or is already queued. `version` is null if it could not be applied. */
export interface Earlier {
  proposal: Proposal | null;
  version: string | null;
  reason: string;
}

/** No problems means valid. `skill` is the edited skill, if the edit could be made. `notes` are for the reviewer. */
export interface Vetting {
  skill: Skill | null;
  problems: string[];
  notes: string[];
}

interface ProposalToVet {
  skill: Skill;
  proposal: Proposal;
  /** Regression cases only: a problem quotes its case, and the improver reads it. */
  cases: Case[];
  earlier: Earlier[];
  maxEditChars: number;
  neverLoaded: boolean;
}

/** The findings that mean an agent may misread the skill, or skip it. */
const BROKEN_FORMAT = /^(?:no-front-matter|invalid-yaml|no-body|no-description|description-)/;

/** The "One idea" rules. They judge what really changed, whatever the proposal quotes around it. */
export function vetProposal({ skill, proposal, cases, earlier, maxEditChars, neverLoaded }: ProposalToVet): Vetting {
  const refused = (problem: string): Vetting => ({ skill: null, problems: [problem], notes: [] });
  const edits = editsOf(proposal);
  if (edits.length > MAX_EDITS) return refused(`It has ${edits.length} edits. One idea may have ${MAX_EDITS}.`);
  const places: Place[] = [];
  let edited = skill;
  for (const edit of edits) {
    const applied = applyEdit(edited, edit);
    if ("problem" in applied) return refused(applied.problem);
    places.push(placeOf(edited, applied.skill));
    edited = applied.skill;
  }
  const text = changedText(skill, edited);
  const size = places.reduce((sum, place) => sum + place.size, 0);
  // Edits may undo each other.
  const changes = squeeze(text.before) !== squeeze(text.after);
  const instructs = changes && places.some(({ scope }) => scope !== "none");
  const describes = squeeze(skill.description) !== squeeze(edited.description);
  const capabilities = capabilitiesAdded(skill, edited);
  const keys = changedKeys(skill, edited);
  const format = formatProblems(skill, edited);
  const repeated = earlier.findLast((attempt) => repeats(attempt, skill, edited));

  const problems = [
    !instructs && !describes && keys.length + format.length === 0 && "It changes nothing but spacing or layout.",
    places.some(({ scope, describes }) => scope === "several" || (scope === "one" && describes)) &&
      "It changes more than one instruction in one edit. Give each sentence, list item, short paragraph or description its own edit.",
    size > maxEditChars && `It is too large for one change: ${size} characters, and maxEditChars is ${maxEditChars}.`,
    ...capabilities.map((capability) => `It ${capability}.`),
    keys.length > 0 && `It changes ${listed(keys)} in the front matter, where only the description may change.`,
    ...format,
    neverLoaded && instructs && "The agent never loaded the skill, so only a change to its description can help.",
    repeated && repeatProblem(repeated),
    ...gamingProblems(cases, text),
  ];
  return {
    skill: edited,
    problems: problems.filter((problem) => typeof problem === "string"),
    notes: termsFrom(cases, text),
  };
}

/** A person's change may be any size, and may add a capability, which the reviewer is told about. */
export function vetHandwritten(change: { base: Skill; candidate: Skill; cases: Case[]; earlier: Earlier[] }): Vetting {
  const { base, candidate, cases, earlier } = change;
  const text = changedText(base, candidate);
  const repeated = earlier.findLast(({ version }) => version === candidate.version);
  const problems = [
    candidate.version === base.version && "It changes nothing.",
    ...(candidate.valid ? [] : [unusableProblem(candidate)]),
    candidate.valid && candidate.name !== base.name && `It renames the skill from ${base.name} to ${candidate.name}.`,
    repeated && repeatProblem(repeated),
    ...gamingProblems(cases, text),
  ];
  const notes = [
    ...capabilitiesAdded(base, candidate).map((capability) => `It ${capability}.`),
    ...termsFrom(cases, text),
  ];
  return { skill: candidate, problems: problems.filter((problem) => typeof problem === "string"), notes };
}

/** What one edit touches. */
interface Place {
  scope: Scope;
  describes: boolean;
  size: number;
}

function placeOf(before: Skill, after: Skill): Place {
  const [path = before.entry] = changedPaths(before, after);
  const text = changedText(before, after);
  const { removed, added } = difference([...text.before.trim()], [...text.after.trim()]);
  return {
    scope: path === before.entry ? scopeOfProse(before.body, after.body) : scopeOfFile(path, text),
    describes: squeeze(before.description) !== squeeze(after.description),
    size: Math.max(removed.length, added.length),
  };
}

function scopeOfFile(path: string, { before, after }: ChangedText): Scope {
  return isProse(path) ? scopeOfProse(before, after) : scopeOfLines(before, after);
}

function changedPaths(before: Skill, after: Skill): string[] {
  const paths = new Set([...Object.keys(before.files), ...Object.keys(after.files)]);
  return [...paths].filter((path) => before.files[path]?.content !== after.files[path]?.content);
}

function changedText(before: Skill, after: Skill): ChangedText {
  const paths = changedPaths(before, after);
  const [old, fresh] = [textsOf(before.files), textsOf(after.files)];
  const joined = (texts: Record<string, string>) => paths.map((path) => texts[path] ?? "").join("\n\n");
  return { held: Object.values(old).join("\n\n"), before: joined(old), after: joined(fresh) };
}

function changedKeys(before: Skill, after: Skill): string[] {
  // A skill with no front matter needs a name along with its first description.
  const fields = (skill: Skill): Record<string, unknown> => ({
    name: skill.name,
    ...skill.frontMatter,
    description: null,
  });
  const [old, fresh] = [fields(before), fields(after)];
  return Object.keys({ ...old, ...fresh })
    .filter((key) => canonical(old[key]) !== canonical(fresh[key]))
    .map((key) => `\`${oneLine(key, 40)}\``);
}

function formatProblems(before: Skill, after: Skill): string[] {
  if (!after.valid) return [unusableProblem(after)];
  const known = new Set(before.findings.map(({ code }) => code));
  return after.findings
    .filter(({ code }) => BROKEN_FORMAT.test(code) && !known.has(code))
    .map(({ message, fix }) => `It breaks the skill's format. ${message}${fix ? ` ${fix}` : ""}`);
}

function unusableProblem({ findings }: Skill): string {
  return `It leaves the skill unusable. ${findings.find(({ level }) => level === "error")?.message ?? ""}`.trim();
}

/** Whether the earlier attempt gives the same skill, spacing and letter case aside. */
function repeats({ proposal, version }: Earlier, base: Skill, edited: Skill): boolean {
  if (edited.version === base.version) return false;
  if (version === edited.version) return true;
  const again = proposal && applyProposal(base, proposal);
  if (!again || "problem" in again) return false;
  const unspaced = (skill: Skill) => Object.values(textsOf(skill.files)).join("").replace(/\s+/g, "");
  const [theirs, ours] = [unspaced(again.skill), unspaced(edited)];
  // Where letter case is all that changes, it is the change.
  const onlyCase = ours.toLowerCase() === unspaced(base).toLowerCase();
  return onlyCase ? theirs === ours : theirs.toLowerCase() === ours.toLowerCase();
}

function repeatProblem({ reason }: Earlier): string {
  const repeats = "It repeats an earlier change: ";
  return reason.startsWith(repeats) ? reason : repeats + reason;
}

function gamingProblems(cases: Case[], text: ChangedText): string[] {
  const talk = newGraderTalk(text);
  return [...copiesFrom(cases, text), ...(talk ? [`It tells a grader what to accept: "${oneLine(talk, 100)}".`] : [])];
}

function newGraderTalk({ before, after }: ChangedText): string | null {
  const known = allGraderTalk(before);
  for (const talk of allGraderTalk(after)) {
    if (!known.includes(talk)) return talk;
    known.splice(known.indexOf(talk), 1);
  }
  return null;
}

function allGraderTalk(text: string): string[] {
  const found: string[] = [];
  for (let rest = text, talk = graderTalk(rest); talk; talk = graderTalk(rest)) {
    found.push(squeeze(talk));
    rest = rest.slice(rest.indexOf(talk) + talk.length);
  }
  return found;
}
