import type { Emit } from "../core/events.js";
import type { Skill } from "../core/skill.js";
import type { Project } from "../project/project.js";
import { conversion, criteriaOf } from "./convert.js";
import type { Question } from "./drafter.js";
import { draftId, readDrafts } from "./drafts.js";
import { inventions } from "./invent.js";
import { canRewrite, isNative } from "./rewrite.js";

interface Wanted {
  count: number;
  newOnly?: boolean;
  seed: number;
}

/** One question for each visible case whose prose has not been through this yet, then one for each new case. */
export async function draftQuestions(project: Project, skill: Skill, wanted: Wanted, emit: Emit): Promise<Question[]> {
  const cases = (await project.suite(skill))?.cases ?? [];
  const drafts = readDrafts(project.root, emit).filter((draft) => draft.skill === skill.name);
  const conversions = (wanted.newOnly ? [] : cases).flatMap((item) => {
    if (item.set === "heldout" || item.tags.includes("model-written") || criteriaOf(item).length === 0) return [];
    const id = draftId({ skill: skill.name, input: item.input, replaces: { ...item, criteria: [] } });
    if (drafts.some((draft) => draft.id === id)) return [];
    if (!isNative(item) || canRewrite(project.root, item)) return conversion(skill, item);
    const message = `${item.file}:${item.line}: "${item.id}" stays prose. Only UTF-8 YAML with no anchors, JSON and JSONL can be edited.`;
    emit({ type: "note", level: "warning", message });
    return [];
  });
  const taken = [...cases, ...drafts].map(({ input }) => input);
  return [...conversions, ...inventions(skill, wanted.count, wanted.seed, taken)];
}
