import type { Document } from "../../parse/document.js";
import { type Converted, copiedFiles, type Draft, eachAt, type Reader, textAt, unread } from "./draft.js";
import { textOrFile } from "./linked.js";

export function skillgradeDrafts(document: Document, reader: Reader): Draft[] {
  return eachAt(document, "tasks").map((task) => ({
    at: task,
    id: textAt(task, "name"),
    input: textOrFile(reader, textAt(task, "instruction") ?? "", task),
    checks: eachAt(task, "graders").map((at) => ({ at, check: checkOf(at, reader) })),
    fixtures: copiedFiles(task, "workspace"),
    lost: unread(task, "name instruction workspace graders agent trials timeout"),
  }));
}

function checkOf(grader: Document, reader: Reader): Converted {
  const rubric = textAt(grader, "rubric");
  if (rubric) return { judge: textOrFile(reader, rubric, grader) };
  // As a `run` check it would pass whatever the score.
  return { why: "Its command prints a score, and `run` reads only the exit code. Make it exit non-zero on failure." };
}
