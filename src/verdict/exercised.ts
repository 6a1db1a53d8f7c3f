import { hidesDescriptions } from "../agent/blind.js";
import { changesBetween } from "../candidate/changes.js";
import type { Skill } from "../core/skill.js";
import { textOf } from "../parse/decode.js";
import type { Source } from "../run/source.js";
import { triggersOf } from "../run/summary.js";
import { Variant } from "../run/variant.js";
import { type Instruction, instructionsOf, withoutInstructions } from "../skill/instructions.js";
import { withFiles } from "../skill/load.js";
import { type Files, storeBytes } from "../util/files.js";
import { oneLine } from "../util/text.js";
import type { Baseline, Version } from "./baseline.js";
import { guardChange } from "./compare.js";

/** A run of instructions that the candidate rewrites or removes, and the base without it. */
interface Passage {
  text: string;
  files: Files;
}

/**
 * Why a shorter candidate cannot be called leaner, or null if it can. "No case broke" says nothing of text that no
 * case depends on. So each passage that it touches is taken out of the base, and some case must then break.
 */
export async function unexercised(
  run: Source,
  { own }: Baseline,
  base: Version,
  candidate: Skill,
): Promise<string | null> {
  const shorterDescription = candidate.description.length < base.skill.description.length;
  if (shorterDescription && (hidesDescriptions(run.config.agent) || !triggersOf(base.variant, own))) {
    return "It shortens the description, and this agent never chooses a skill by its description.";
  }
  const cells = own.filter((cell) => cell.name.set === "regression" && cell.name.arm === "alone");
  for (const { text, files } of passagesOf(base.skill, candidate)) {
    const probe = withFiles(base.skill, files);
    const comparison = {
      changed: [[base.skill, probe] as [Skill, Skill]],
      cells,
      base: base.variant,
      candidate: new Variant([probe], run.book),
      seen: () => run.book.repeatsOf(base.skill.name),
    };
    if ((await guardChange(run, base.skill.name, comparison)).verdict !== "regressed") {
      return `No case was seen to depend on "${oneLine(text, 80)}", so the suite cannot show that losing it is safe. Add a case that needs it.`;
    }
  }
  return null;
}

function passagesOf(base: Skill, candidate: Skill): Passage[] {
  const plain = (text: string): string => text.replace(/\s+/g, " ").trim();
  return changesBetween(base.files, candidate.files).flatMap(({ path, before, after }): Passage[] => {
    if (!before) return [];
    const { [path]: _gone, ...others } = base.files;
    if (!after || !/\.(md|mdx|markdown|txt)$/i.test(path)) return [{ text: path, files: others }];

    const text = textOf(before);
    const kept = new Set(instructionsOf(textOf(after)).map((instruction) => plain(instruction.text)));
    const runs: Instruction[][] = [[]];
    for (const instruction of instructionsOf(text).filter(({ kind }) => kind !== "heading")) {
      if (kept.has(plain(instruction.text))) runs.push([]);
      else runs.at(-1)?.push(instruction);
    }
    return runs
      .filter((instructions) => instructions.length > 0)
      .map((instructions) => ({
        text: instructions.map((instruction) => instruction.text).join(" "),
        files: { ...others, [path]: storeBytes(Buffer.from(withoutInstructions(text, instructions))) },
      }));
  });
}
