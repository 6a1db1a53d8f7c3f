import { readSkill } from "../../src/skill/load.js";
import { finish } from "../../src/suite/import/finish.js";
import { readEvals } from "../../src/suite/import/import-cases.js";
import { loadSuite } from "../../src/suite/load.js";
import { folder, skillText } from "../support/builders.js";

/** A repository with one skill, called `a`, and these files. An object is written as JSON. */
export function repository(files) {
  const text = (content) =>
    typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content, null, 1);
  const written = Object.entries(files).map(([path, content]) => [path, text(content)]);
  return folder({ "skills/a/SKILL.md": skillText("a", "Do."), ...Object.fromEntries(written) });
}

export const suiteIn = (root) => loadSuite(root, readSkill(root, "skills/a"));
export const suiteOf = (files) => suiteIn(repository(files));

export const yes = (kind, fields = {}) => ({ kind, ...fields, negated: false });
export const no = (kind, fields = {}) => ({ kind, ...fields, negated: true });

/** All the cases of an eval file, as those of one skill. */
export async function importCases(root, path, skill = "a") {
  const read = await readEvals(root, path);
  return { ...read, cases: await finish(read.drafts, read, { isCalled: (name) => name === skill }) };
}
