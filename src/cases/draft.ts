import type { Emit } from "../core/events.js";
import type { Skill } from "../core/skill.js";
import { type Case, MODEL_WRITTEN } from "../core/suite.js";
import type { Project } from "../project/project.js";
import { conversion, conversionId, convertible } from "./convert.js";
import type { Question } from "./drafter.js";
import { readDrafts, wasClosed } from "./drafts.js";
import { inventions, type Kind } from "./invent.js";
import { canRewrite, isNative } from "./rewrite.js";

interface Wanted {
  kinds: Kind[];
  newOnly?: boolean;
  seed: number;
}

/** One question for each visible case whose prose has not been through this yet, then one for each new case. */
export async function draftQuestions(project: Project, skill: Skill, wanted: Wanted, emit: Emit): Promise<Question[]> {
  const suite = await project.suite(skill);
  const cases = suite?.cases ?? [];
  const drafts = readDrafts(project.root, emit).filter((draft) => draft.skill === skill.name);
  const conversions = (wanted.newOnly ? [] : cases).flatMap((item) => {
    if (item.set === "heldout" || hasModelChecks(item) || convertible(item).length === 0) return [];
    const id = conversionId(skill, item);
    if (drafts.some((draft) => draft.id === id) || wasClosed(project.root, id)) return [];
    if (!isNative(item) || canRewrite(project.root, item)) return conversion(skill, item);
    const message = `${item.file}:${item.line}: "${item.id}" stays prose. Only UTF-8 YAML with no anchors, JSON and JSONL can be edited.`;
    emit({ type: "note", level: "warning", message });
    return [];
  });
  const taken = [...cases, ...drafts].map(({ input }) => input);
  return [...conversions, ...inventions(skill, suite, wanted.kinds, wanted.seed, taken)];
}

function hasModelChecks({ tags, checks }: Case): boolean {
  return tags.includes(MODEL_WRITTEN) || checks.some(({ by }) => by === "model");
}
