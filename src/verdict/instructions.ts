import { posix } from "node:path";
import type { Skill } from "../core/skill.js";
import type { Quote } from "../core/studies.js";
import { textOf } from "../parse/decode.js";
import { lineAt } from "../parse/document.js";
import { type Instruction, instructionsOf, withoutInstructions } from "../skill/instructions.js";
import { withFiles } from "../skill/load.js";
import { storeBytes } from "../util/files.js";

/** The instructions of a skill's entry, and the skill without some of them. Headings always stay. */
export class Instructions {
  readonly skill: Skill;
  readonly file: string;
  readonly all: Instruction[];
  readonly #text: string;

  constructor(skill: Skill) {
    const entry = skill.files[skill.entry];
    this.skill = skill;
    this.file = posix.join(skill.path, skill.entry);
    this.#text = entry ? textOf(entry) : "";
    this.all = instructionsOf(this.#text).filter(({ kind }) => kind !== "heading");
  }

  /** For trials only: it does not keep the file's encoding and line ends. */
  without(indexes: readonly number[]): Skill {
    const { skill } = this;
    if (indexes.length === 0) return skill;
    const text = withoutInstructions(this.#text, this.at(indexes));
    return {
      ...withFiles(skill, { ...skill.files, [skill.entry]: storeBytes(Buffer.from(text)) }),
      name: skill.name,
    };
  }

  at(indexes: readonly number[]): Instruction[] {
    return indexes.flatMap((index) => this.all[index] ?? []);
  }

  quote({ start, text }: Instruction): Quote {
    return { skill: this.skill.name, part: "instruction", file: this.file, line: lineAt(this.#text, start), text };
  }

  description(): Quote {
    const line = lineAt(this.#text, Math.max(0, this.#text.search(/^description\s*:/m)));
    return { skill: this.skill.name, part: "description", file: this.file, line, text: this.skill.description };
  }
}
