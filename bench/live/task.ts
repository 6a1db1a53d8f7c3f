import { readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { Skill } from "../../src/core/skill.js";
import { skillFromFiles } from "../../src/skill/load.js";
import { sha256 } from "../../src/util/hash.js";

const Row = z.object({ input: z.string(), label: z.string(), split: z.enum(["regression", "heldout", "test"]) });
export type Row = z.infer<typeof Row>;

export interface Task {
  name: string;
  /** Where both tools start: it lists the labels, and says nothing of what they mean. */
  skill: Skill;
  rows: Row[];
}

const PURPOSES: Record<string, string> = {
  banking8: "Use to label a bank customer's message with its intent.",
  relations9: "Use to label the relation between the two marked nouns of a sentence.",
};
export const TASKS = Object.keys(PURPOSES);

/** The seed orders the rows. */
export function loadTask(data: string, name: string, seed: number): Task {
  const lines = readFileSync(join(data, `${name}.jsonl`), "utf8").split("\n");
  const place = ({ input }: Row) => sha256(`${seed} ${input}`);
  const rows = lines.filter(Boolean).map((line) => Row.parse(JSON.parse(line)));
  const labels = [...new Set(rows.map(({ label }) => label))].sort();
  const content = `---
name: ${name}
description: ${PURPOSES[name] ?? "Use to label a text."}
---

Reply with exactly one of these labels, and nothing else.

${labels.map((label) => `- ${label}\n`).join("")}`;
  const skill = skillFromFiles(`skills/${name}`, { "SKILL.md": { encoding: "utf8", content } });
  return { name, skill, rows: rows.sort((a, b) => place(a).localeCompare(place(b))) };
}

export const rowsOf = ({ rows }: Task, split: Row["split"]): Row[] => rows.filter((row) => row.split === split);
