import { z } from "zod";
import { importFiles } from "../cases/import.js";
import type { Skill } from "../core/skill.js";
import type { Project } from "../project/project.js";
import { RatchetError } from "../util/errors.js";
import { commitOf } from "../util/git.js";
import { listed } from "../util/text.js";

/** What one skill has and lacks. */
export const Holding = z.object({
  name: z.string(),
  path: z.string(),
  valid: z.boolean(),
  /** `scripted` cases can pass or fail with no judge; `unrelated` ones are should-not-apply cases. */
  cases: z.object({ regression: z.number(), heldout: z.number(), scripted: z.number(), unrelated: z.number() }),
  lacks: z.array(z.string()),
  /** Why the skill or its suite cannot be read. */
  problem: z.string().nullable(),
});
export type Holding = z.infer<typeof Holding>;

export async function holdingOf(project: Project, skill: Skill): Promise<Holding> {
  const { name, path, valid } = skill;
  const none = { regression: 0, heldout: 0, scripted: 0, unrelated: 0 };
  try {
    if (!valid) project.skill(path);
    const all = (await project.suite(skill))?.cases ?? [];
    const cases = {
      regression: all.filter((each) => each.set === "regression").length,
      heldout: all.filter((each) => each.set === "heldout").length,
      scripted: all.filter((each) => each.checks.some((check) => check.kind !== "judge")).length,
      unrelated: all.filter((each) => !each.applies).length,
    };
    const wanted = {
      "scripted checks": cases.scripted,
      "held-out cases": cases.heldout,
      "should-not-apply cases": cases.unrelated,
    };
    const lacks =
      all.length === 0 ? ["a suite"] : Object.entries(wanted).flatMap(([what, count]) => (count === 0 ? what : []));
    return { name, path, valid, cases, lacks, problem: null };
  } catch (error) {
    if (!(error instanceof RatchetError)) throw error;
    return { name, path, valid, cases: none, lacks: [], problem: error.message };
  }
}

/** The commands that lead from here to a first verdict, in order. */
export async function nextSteps(project: Project, holdings: Holding[]): Promise<string[]> {
  const size = ({ cases }: Holding): number => cases.scripted * 1000 + cases.regression;
  const [best] = holdings.filter((holding) => !holding.problem).sort((a, b) => size(b) - size(a));
  const importable = await foreignFiles(project, holdings);
  const foreign = importable.map(({ source }) => source);
  const name = (best?.cases.regression ? best.name : (importable[0]?.skill ?? best?.name)) ?? "<name>";
  return [
    !project.config.agent && "ratchet init --provider <provider> --model <model>",
    !best && "write skills/<name>/SKILL.md",
    !(await commitOf(project.root, "HEAD")) && 'git add -A && git commit -m "Add skills"',
    foreign.length > 0 && `ratchet import .    # converts the cases in ${listed(foreign, 2)}`,
    ...(best?.cases.scripted || foreign.length > 0 ? [] : [`ratchet cases draft ${name}`, "ratchet review"]),
    `ratchet eval ${name}`,
    `ratchet improve ${name}`,
  ].filter((step) => step !== false);
}

/** Other tools' eval files, for the skills that have no case yet. */
async function foreignFiles(
  project: Project,
  holdings: Holding[],
): Promise<{ source: string; skill: string | null }[]> {
  const bare = new Set(holdings.filter(({ lacks }) => lacks.includes("a suite")).map(({ name }) => name));
  if (bare.size === 0) return [];
  try {
    const files = await importFiles(project, project.root, { paths: ["."], preview: true });
    return files.filter(({ skill, cases }) => skill && bare.has(skill) && cases.length > 0);
  } catch (error) {
    if (error instanceof RatchetError) return [];
    throw error;
  }
}
