import { z } from "zod";
import type { Skill } from "../core/skill.js";
import type { Project } from "../project/project.js";
import { NAME_AN_AGENT } from "../status/next.js";
import { RatchetError } from "../util/errors.js";
import { commitOf } from "../util/git.js";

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
  const readable = holdings.filter(({ problem }) => !problem);
  return [
    holdings.length === 0 && "write skills/<name>/SKILL.md",
    holdings.length > 0 && readable.length === 0 && "mend the files that cannot be read",
    !project.config.agent && NAME_AN_AGENT.command,
    !(await commitOf(project.root, "HEAD")) && 'git add -A && git commit -m "Add skills"',
    (readable.length === 0 || readable.some(({ cases }) => !cases.scripted || !cases.heldout)) && "ratchet prepare",
    "ratchet sweep",
  ].filter((step) => step !== false);
}
