import { resolve } from "node:path";
import { z } from "zod";
import { realPath } from "../core/reach.js";
import { namesOf, type Skill } from "../core/skill.js";
import type { Case } from "../core/suite.js";
import type { Project } from "../project/project.js";
import { importedName } from "../skill/visible.js";
import { type Draft, problemOf, type Reader, type Skipped, skip } from "../suite/import/draft.js";
import { finish } from "../suite/import/finish.js";
import { type EvalFile, readEvals } from "../suite/import/import-cases.js";
import { readInPlace } from "../suite/in-place.js";
import { questionOf } from "../suite/overlap.js";
import { RatchetError } from "../util/errors.js";
import { relativePath } from "../util/files.js";
import { hashOf, short } from "../util/hash.js";
import { oncePer } from "../util/once.js";
import { isNative } from "./rewrite.js";
import { allSources, byOwner, type Source, skillAround, skillCalled, sourcesAt } from "./sources.js";
import { SuiteChange } from "./suite-change.js";

const Part = z.object({
  what: z.string(),
  case: z.string().optional(),
  file: z.string(),
  line: z.number(),
  why: z.string(),
});

/** A file for several skills gives one of these for each. */
export const ImportedFile = z.object({
  source: z.string(),
  /** Null where the file could not be read, or its skill is not known. */
  dialect: z.string().nullable(),
  skill: z.string().nullable(),
  /** Null when there was nothing new to write. */
  file: z.string().nullable(),
  cases: z.array(z.string()),
  /** Ids of the native cases that were there already. */
  present: z.array(z.string()),
  checks: z.object({ scripted: z.number(), prose: z.number() }),
  skipped: z.array(Part),
  /** What was converted, but could have meant something else. */
  doubts: z.array(Part),
});
type ImportedFile = z.infer<typeof ImportedFile>;

/** A source's cases by their skill, or why it cannot be read. */
type Read =
  { source: string; read: EvalFile; groups: Map<Skill | null, Draft[]> } | { source: string; problem: string };

/** Searching a repository is slow, and callers may ask for one skill after another. */
const searched = oncePer((project: Project) => readSources(project, allSources(project)));

/** A skill's cases so far: the native ones, which grow as files are planned, and those of its own eval files. */
interface Known {
  native: Case[];
  inPlace: Case[];
}

/** With no paths it searches the repository, and `skill` picks that skill's cases. With paths, `skill` says whose they are. */
export async function importFiles(
  project: Project,
  directory: string,
  asked: { paths: string[]; skill?: string; preview?: boolean },
): Promise<ImportedFile[]> {
  const chosen = asked.skill ? project.skill(asked.skill) : undefined;
  const isSearch = asked.paths.length === 0;
  const sources = asked.paths.flatMap((path) => sourcesAt(project.root, directory, path));
  const reads = await (isSearch ? searched(project) : readSources(project, sources, chosen));
  const change = new SuiteChange(project.root);
  const known = new Map<Skill, Known>();
  const results: ImportedFile[] = [];
  const leaveOut = (source: string, skipped: Skipped[]) => {
    const nothing = { dialect: null, skill: null, file: null, cases: [], present: [], doubts: [] };
    if (isSearch && chosen && skillAround(project, source) !== chosen) return;
    results.push({ source, ...nothing, checks: { scripted: 0, prose: 0 }, skipped });
  };
  for (const each of reads) {
    const { source } = each;
    if ("problem" in each) {
      leaveOut(source, [{ what: "file", file: source, line: 1, why: each.problem }]);
      continue;
    }
    const { read, groups } = each;
    const ours = [...groups].filter(
      (group): group is [Skill, Draft[]] => group[0] !== null && group[0] === (chosen ?? group[0]),
    );
    // What concerns the whole file is said once, with its first skill.
    const reader: Reader = { place: read.place, skipped: [...read.skipped] };
    for (const { file = source, line = 1, message } of read.place.findings) {
      reader.skipped.push({ what: "doubt", file, line, why: message });
    }
    for (const [skill, drafts] of groups) {
      if (skill && (isSearch || skill === (chosen ?? skill))) continue;
      for (const { at, id, skill: name = skill?.name } of drafts) {
        skip(reader, "case", at, name ? `It tests another skill, ${name}.` : NO_SKILL, id);
      }
    }
    if (ours.length === 0) leaveOut(source, reader.skipped);
    for (const [skill, drafts] of ours) {
      const cases = await casesFor(project, skill, drafts, reader);
      const parts = reader.skipped.splice(0);
      if (!known.has(skill)) known.set(skill, await knownCases(project, skill));
      const { fresh, present } = sortOut(project.root, cases, known.get(skill) as Known);
      const checks = fresh.flatMap((item) => item.checks);
      const prose = checks.filter(({ kind }) => kind === "judge").length;
      results.push({
        source,
        dialect: read.dialect,
        skill: skill.name,
        file: fresh.length > 0 ? change.add(skill, "regression", importedName(source), fresh) : null,
        cases: fresh.map(({ id }) => id),
        present,
        checks: { scripted: checks.length - prose, prose },
        skipped: parts.filter(({ what }) => what !== "doubt"),
        doubts: parts.filter(({ what }) => what === "doubt"),
      });
    }
  }
  if (!asked.preview) await change.apply();
  return results;
}

const NO_SKILL = "It is not clear which skill this tests. Import it with --skill.";

async function readSources(project: Project, sources: Source[], chosen?: Skill): Promise<Read[]> {
  const [only, another] = project.skills.filter(({ valid }) => valid);
  const reads: Read[] = [];
  // A file that a config names is read through it, with its prompts and shared graders.
  const linked = new Set<string>();
  for (const { path, named } of new Map(sources.map((each) => [each.path, each])).values()) {
    const source = relativePath(project.root, path);
    try {
      const read = await readEvals(project.root, path);
      for (const { at } of read.drafts) if (at.file !== source) linked.add(at.file);
      const groups = byOwner(project, read, chosen, another ? undefined : only);
      if (groups.size === 1 && groups.has(null) && !chosen) throw new RatchetError("input", NO_SKILL, { file: source });
      reads.push({ source, read, groups });
    } catch (error) {
      if (named) throw error;
      reads.push({ source, problem: problemOf(error) });
    }
  }
  return reads.filter(({ source }) => !linked.has(source));
}

function casesFor(project: Project, skill: Skill, drafts: Draft[], { place, skipped }: Reader): Promise<Case[]> {
  const other = (written: string, file: string) => skillCalled(project, written, file)?.name;
  const isCalled = (written: string, file: string) =>
    namesOf(skill).includes(written) || skillCalled(project, written, file) === skill;
  const own = { ...place, bases: [...new Set([...place.bases, skill.path])], findings: [] };
  return finish(drafts, { place: own, skipped }, { isCalled, other });
}

async function knownCases(project: Project, skill: Skill): Promise<Known> {
  const native = (await project.suite(skill))?.cases.filter(isNative) ?? [];
  // With no ids, the native cases take the place of none.
  const nameless = native.map((item) => ({ ...item, id: "" }));
  return { native, inPlace: (await readInPlace(project.root, skill, nameless, [])) ?? [] };
}

/** Tells new cases from those that an earlier import wrote, even if they were edited or held out since. */
function sortOut(root: string, cases: Case[], { native, inPlace }: Known): { fresh: Case[]; present: string[] } {
  const placeOf = ({ file, line, input }: Case): string => `${realPath(resolve(root, file))}:${line}:${input}`;
  const byPlace = new Map(inPlace.map((item) => [placeOf(item), item]));
  const byHash = new Map(inPlace.map((item) => [item.hash, item]));
  const byId = new Map(native.map((item) => [item.id, item]));
  const idsInPlace = new Set(inPlace.map(({ id }) => id));
  const fresh: Case[] = [];
  const present: string[] = [];
  const earlier = new Map(native.map((item) => [item.set === "heldout" ? questionOf(item) : item.hash, item]));
  for (const read of cases) {
    // Only under its own id does a native case take the place of the one in the skill's eval file.
    const twin = byHash.get(read.hash) ?? byPlace.get(placeOf(read));
    const question = questionOf(read);
    const namesake = byId.get(read.id);
    const isTaken = idsInPlace.has(read.id) || (namesake && questionOf(namesake) !== question);
    const item = twin ?? (isTaken ? { ...read, id: `${read.id}-${short(hashOf(question))}` } : read);
    const old = byId.get(item.id) ?? (twin ? undefined : (earlier.get(item.hash) ?? earlier.get(question)));
    if (old) present.push(old.id);
    else fresh.push(item);
    byId.set(item.id, old ?? item);
  }
  for (const item of fresh) native.push(item);
  return { fresh, present };
}
