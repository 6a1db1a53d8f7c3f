import { History } from "../candidate/history.js";
import type { Bindings } from "../core/bindings.js";
import type { Candidate } from "../core/candidate.js";
import { CONFIG_FILE } from "../core/config.js";
import type { VerdictRecord } from "../core/record.js";
import type { Skill } from "../core/skill.js";
import { closest } from "../parse/suggest.js";
import { usableByName } from "../skill/find.js";
import { RatchetError } from "../util/errors.js";
import { bindingsOf } from "./bindings.js";
import type { Project } from "./project.js";
import type { SkillUnderTest } from "./under-test.js";

export function historyOf(project: Project): History {
  return new History(project.ledger.records(), project.skills);
}

/** The skill that a record speaks of, if it still exists and can be used. */
export function activeSkill(project: Project, name: string): Skill | undefined {
  return project.skills.find((skill) => skill.name === name && skill.valid);
}

/** Records know a skill by its name, so a candidate for a second folder of that name would be adopted into the first. */
export function requireActive(project: Project, { name, path }: Skill): void {
  const active = activeSkill(project, name);
  if (!active || active.path === path) return;
  throw new RatchetError("input", `${active.path} is also called "${name}", and candidates of that name go to it.`, {
    file: path,
    fix: `Rename one, make one a link to the other, or narrow \`skills\` in ${CONFIG_FILE}.`,
  });
}

/** Candidates with their state, derived from the records and the files as they are now. */
export async function candidatesOf(
  project: Project,
  verdicts: Iterable<VerdictRecord>,
  history = historyOf(project),
): Promise<Candidate[]> {
  const bindings = new Map<string, Bindings>();
  const skills = usableByName(project.skills);
  const candidates: Candidate[] = [];
  for (const verdict of verdicts) {
    const skill = skills.get(verdict.skill);
    if (skill && history.isWaiting(verdict) && !bindings.has(skill.name))
      bindings.set(skill.name, await bindingsOf(project, skill));
    candidates.push(
      history.candidate(verdict, bindings.get(verdict.skill) ?? null, skill ? project.owners(skill) : []),
    );
  }
  return candidates;
}

export async function candidateOf(project: Project, verdict: VerdictRecord): Promise<Candidate> {
  return (await candidatesOf(project, [verdict]))[0] as Candidate;
}

/** A candidate's latest verdict, by its id or by four or more of its first characters. */
export function findVerdict(history: History, id: string): VerdictRecord {
  const ids = [...history.verdicts.keys()];
  const matches = ids.filter((each) => each === id || (id.length >= 4 && each.startsWith(id.toLowerCase())));
  const found = matches.length === 1 ? history.verdicts.get(matches[0] as string) : undefined;
  if (found) return found;
  if (matches.length > 1) throw new RatchetError("input", `"${id}" could mean ${matches.join(" or ")}.`);
  const near = closest(id, ids);
  throw new RatchetError("input", `There is no candidate "${id}".`, {
    fix: near ? `Did you mean ${near}?` : "`ratchet queue --all` lists them.",
  });
}

/** Whether a candidate waits, and nothing that it was tested with has changed. */
export function isCurrent(
  history: History,
  verdict: VerdictRecord,
  { bindings }: Pick<SkillUnderTest, "bindings">,
): boolean {
  return history.isWaiting(verdict) && history.moved(verdict, bindings).length === 0;
}

/** The newest stack of a skill's queued candidates whose verdicts are current, oldest first. */
export function queuedStack(
  history: History,
  { skill, bindings }: Pick<SkillUnderTest, "skill" | "bindings">,
): VerdictRecord[] {
  const top = [...history.verdicts.values()].findLast(
    (verdict) => verdict.skill === skill.name && !verdict.trade && isCurrent(history, verdict, { bindings }),
  );
  return top ? history.pending(top, skill.version) : [];
}
