import { z } from "zod";
import type { Emit } from "../core/events.js";
import type { Project } from "../project/project.js";
import { RatchetError } from "../util/errors.js";
import { type Draft, readDrafts } from "./drafts.js";

export const Selection = z.strictObject({
  ids: z.array(z.string().min(1)).default([]).describe("Drafts' ids, or their first characters"),
  all: z.boolean().optional().describe("Every draft"),
  skill: z.string().min(1).optional().describe("Every draft of this skill"),
});
type Selection = z.infer<typeof Selection>;

export function selectDrafts(project: Project, { ids, all, skill: named }: Selection, emit: Emit): Draft[] {
  const fix = "`ratchet cases list` shows them.";
  if (ids.length > 0 ? all : !all && !named) {
    throw new RatchetError("input", "Give either the drafts' ids, or --all, or --skill.", { fix });
  }
  const drafts = readDrafts(project.root, emit);
  // Drafts may outlive their skill, and must still be found.
  const skill = !named || drafts.some((draft) => draft.skill === named) ? named : project.skill(named).name;
  const own = drafts.filter((draft) => !skill || draft.skill === skill);
  if (ids.length === 0) return own;
  const pick = (id: string): Draft => {
    const [found, another] = own.filter((draft) => draft.id.startsWith(id));
    if (found && !another) return found;
    const problem = found
      ? `Several drafts start with ${id}.`
      : `There is no draft ${id}${skill ? ` of ${skill}` : ""}.`;
    throw new RatchetError("input", problem, { fix });
  };
  return [...new Set(ids.map(pick))];
}
