import { basename, resolve } from "node:path";
import { z } from "zod";
import { realPath } from "../core/reach.js";
import type { Skill } from "../core/skill.js";
import type { Case } from "../core/suite.js";
import type { Project } from "../project/project.js";
import { problemOf, type Skipped } from "../suite/import/draft.js";
import { importCases } from "../suite/import/import-cases.js";
import { readInPlace } from "../suite/in-place.js";
import { questionOf } from "../suite/overlap.js";
import { RatchetError } from "../util/errors.js";
import { relativePath } from "../util/files.js";
import { hashOf, short } from "../util/hash.js";
import { isNative } from "./rewrite.js";
import { ownSources, type Source, skillAround, skillNamedBy, sourcesAt } from "./sources.js";
import { SuiteChange } from "./suite-change.js";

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
  skipped: z.array(
    z.object({ what: z.string(), case: z.string().optional(), file: z.string(), line: z.number(), why: z.string() }),
  ),
});
type ImportedFile = z.infer<typeof ImportedFile>;

/** A skill's cases so far: the native ones, which grow as files are planned, and those of its own eval files. */
interface Known {
  native: Case[];
  inPlace: Case[];
}

export async function importFiles(
  project: Project,
  directory: string,
  asked: { paths: string[]; skill?: string; preview?: boolean },
): Promise<ImportedFile[]> {
  const chosen = asked.skill ? project.skill(asked.skill) : undefined;
  const sources =
    asked.paths.length > 0
      ? asked.paths.flatMap((path) => sourcesAt(project.root, directory, path))
      : (chosen ? [chosen] : project.skills.filter(({ valid }) => valid)).flatMap((skill) =>
          ownSources(project, skill),
        );
  const change = new SuiteChange(project.root);
  const known = new Map<Skill, Known>();
  const results: ImportedFile[] = [];
  for (const source of new Map(sources.map((each) => [each.path, each])).values()) {
    const shown = relativePath(project.root, source.path);
    const read = await readSource(project, source, chosen).catch((error) => {
      if (source.named) throw error;
      return { what: "file", file: shown, line: 1, why: problemOf(error) } satisfies Skipped;
    });
    if ("why" in read) {
      const nothing = { dialect: null, skill: null, file: null, cases: [], present: [] };
      results.push({ source: shown, ...nothing, checks: { scripted: 0, prose: 0 }, skipped: [read] });
      continue;
    }
    const { skill, dialect, cases, skipped } = read;
    if (!known.has(skill)) known.set(skill, await knownCases(project, skill));
    const { fresh, present } = sortOut(project.root, cases, known.get(skill) as Known);
    const stem = `imported-${basename(source.path).replace(/\.\w+$/, "")}`;
    const checks = fresh.flatMap((item) => item.checks);
    const prose = checks.filter(({ kind }) => kind === "judge").length;
    results.push({
      source: shown,
      dialect,
      skill: skill.name,
      file: fresh.length > 0 ? change.add(skill, "regression", stem, fresh) : null,
      cases: fresh.map(({ id }) => id),
      present,
      checks: { scripted: checks.length - prose, prose },
      skipped,
    });
  }
  if (!asked.preview) await change.apply();
  return results;
}

async function readSource(project: Project, { path }: Source, chosen: Skill | undefined) {
  const { root } = project;
  const skill =
    chosen ?? skillAround(project, path) ?? skillNamedBy(project, path, (await importCases(root, path)).skill);
  if (skill) return { ...(await importCases(root, path, skill.name)), skill };
  throw new RatchetError("input", "It is not clear which skill this file tests.", {
    file: relativePath(root, path),
    fix: "Import it with --skill.",
  });
}

async function knownCases(project: Project, skill: Skill): Promise<Known> {
  const native = (await project.suite(skill))?.cases.filter(isNative) ?? [];
  return { native, inPlace: (await readInPlace(project.root, skill, [], [])) ?? [] };
}

/** Tells new cases from those that an earlier import wrote, even if they were edited or held out since. */
function sortOut(root: string, cases: Case[], { native, inPlace }: Known): { fresh: Case[]; present: string[] } {
  const placeOf = ({ file, line, input }: Case): string => `${realPath(resolve(root, file))}:${line}:${input}`;
  const byPlace = new Map(inPlace.map((item) => [placeOf(item), item]));
  const byHash = new Map(inPlace.map((item) => [item.hash, item]));
  const byId = new Map(native.map((item) => [item.id, item]));
  const fresh: Case[] = [];
  const present: string[] = [];
  const earlier = new Map(native.map((item) => [item.set === "heldout" ? questionOf(item) : item.hash, item]));
  for (const read of cases) {
    // Only under its own id does a native case take the place of the one in the skill's eval file.
    const twin = byHash.get(read.hash) ?? byPlace.get(placeOf(read));
    const question = questionOf(read);
    const namesake = byId.get(read.id);
    const isTaken = inPlace.some(({ id }) => id === read.id) || (namesake && questionOf(namesake) !== question);
    const item = twin ?? (isTaken ? { ...read, id: `${read.id}-${short(hashOf(question))}` } : read);
    const old = byId.get(item.id) ?? (twin ? undefined : (earlier.get(item.hash) ?? earlier.get(question)));
    if (old) present.push(old.id);
    else fresh.push(item);
    byId.set(item.id, old ?? item);
  }
  native.push(...fresh);
  return { fresh, present };
}
