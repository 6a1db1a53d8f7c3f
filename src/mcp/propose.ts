import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { Skill } from "../core/skill.js";
import { skillName } from "../ops/inputs.js";
import { operation } from "../ops/propose.js";
import { skillFromFiles } from "../skill/load.js";
import { type Files, storeBytes, writeFiles } from "../util/files.js";
import { scratchFolder } from "../util/layout.js";
import { Shown, shown } from "./candidates.js";
import { AgentSafeError, withSafeErrors } from "./errors.js";
import { regressionCases } from "./skills.js";
import { call, defineTool } from "./tool.js";

// It takes no folder or git ref, which could lead to any file, and no bound, with which held-out cases could be counted.
export const propose = defineTool({
  description:
    "Put a change to a skill through the gate. If it is proved to help and to break nothing, it is queued for the owner. The active skill stays as it is. This calls a model, and costs money.",
  spends: true,
  input: z.strictObject({
    skill: skillName,
    files: z
      .record(z.string(), z.string().max(1_000_000).nullable())
      .describe("The whole new text of each changed file, by its path in the skill, such as SKILL.md. Null deletes it"),
    why: z.string().trim().min(1).max(2000).describe("What the change is meant to do"),
  }),
  output: Shown,
  async run(asked, context) {
    const { project } = context;
    const skill = await withSafeErrors(() => project.skill(asked.skill));
    const files = changed(skill, asked.files);
    if ((await regressionCases(project, skill)).length === 0) {
      throw new AgentSafeError("input", `${skill.name} has no regression cases, so no gain can be proved.`);
    }
    const from = mkdtempSync(join(scratchFolder(project.root, "proposals"), "mcp-"));
    try {
      writeFiles(from, files);
      const { id } = await call(operation, { skill: skill.path, from, why: asked.why }, context);
      return await shown(id, context);
    } finally {
      rmSync(from, { recursive: true, force: true });
    }
  },
});

function changed(skill: Skill, texts: Record<string, string | null>): Files {
  const refuse = (path: string, why: string): never => {
    throw new AgentSafeError("input", `files: ${JSON.stringify(path)} ${why}.`);
  };
  const files = new Map(Object.entries(skill.files));
  for (const [path, text] of Object.entries(texts)) {
    if (path.split("/").some((part) => /^\.{0,2}$|[\\:\p{Cc}]/u.test(part) || Buffer.byteLength(part) > 255)) {
      refuse(path, "is not a plain path inside the skill");
    }
    if (text !== null) files.set(path, storeBytes(Buffer.from(text), files.get(path)?.executable));
    else if (path === skill.entry) refuse(path, "cannot be deleted");
    else if (!files.delete(path)) refuse(path, "is not a file of the skill");
  }
  const kept = skillFromFiles(skill.path, Object.fromEntries(files)).files;
  for (const path of files.keys()) {
    if (!Object.hasOwn(kept, path)) refuse(path, "would be no part of the skill");
    if (Object.keys(kept).some((other) => other.startsWith(`${path}/`))) refuse(path, "would be a file and a folder");
  }
  return kept;
}
