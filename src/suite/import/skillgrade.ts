import { type Document, partOf } from "../../parse/document.js";
import { copiedFiles, type Draft, type DraftCheck, eachAt, type Reader, textAt, unread } from "./draft.js";
import { textOrFile } from "./linked.js";
import { scriptCheck } from "./scripts.js";

/** skillgrade's own, where the file sets none. */
const THRESHOLD = "0.8";

export function skillgradeDrafts(document: Document, reader: Reader): Draft[] {
  const threshold = textAt(partOf(document, "defaults"), "threshold") ?? THRESHOLD;
  return eachAt(document, "tasks").map((task) => ({
    at: task,
    id: textAt(task, "name"),
    input: textOrFile(reader, textAt(task, "instruction") ?? "", task),
    checks: eachAt(task, "graders").map((at) => checkOf(at, threshold, reader)),
    fixtures: copiedFiles(task, "workspace"),
    lost: [
      ...unread(task, "name instruction workspace graders agent trials timeout"),
      ...eachAt(task, "graders").flatMap((at) => unread(at, "type run rubric weight model provider")),
    ],
  }));
}

function checkOf(at: Document, threshold: string, reader: Reader): DraftCheck {
  const rubric = textAt(at, "rubric");
  if (rubric) return { at, check: { judge: textOrFile(reader, rubric, at) } };
  return scriptCheck(at, (textAt(at, "run") ?? "").trim().replace(/^\S+\.sh$/, "bash $&"), reader, threshold);
}
