import { skillFromFiles } from "../../src/skill/load.js";
import { storeBytes } from "../../src/util/files.js";
import { makeCase, skillText } from "../support/builders.js";

export const stored = (files) =>
  Object.fromEntries(Object.entries(files).map(([path, content]) => [path, storeBytes(Buffer.from(content))]));

export const skillOf = (files) => skillFromFiles("skills/notes", stored(files));

export const PROPOSAL = { file: "SKILL.md", find: "Be brief.", replace: "Use one line.", why: "Answers ran long." };

export function makeExample(id, { transcript = {}, subject = {}, ...fields } = {}) {
  const input = `Write the note ${id}.`;
  return {
    case: makeCase({ id, input, ...subject }),
    arm: "alone",
    expected: ["max-words 10"],
    feedback: ["The answer has 54 words, but may have at most 10."],
    transcript: {
      input,
      steps: [],
      output: `Answer to ${id}.`,
      end: "finished",
      loaded: ["notes"],
      chose: true,
      toolsReported: true,
      ...transcript,
    },
    passed: 0,
    failed: 3,
    ...fields,
  };
}

export const makeBrief = (fields = {}) => ({
  skill: skillOf({ "SKILL.md": skillText("notes", "Be brief."), "references/style.md": "Dates are ISO 8601.\n" }),
  failures: [makeExample("long")],
  passing: [makeExample("short", { feedback: [], passed: 3, failed: 0 })],
  rejected: [],
  neverLoaded: false,
  maxEditChars: 600,
  ...fields,
});
