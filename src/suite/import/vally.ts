import { type Document, partOf } from "../../parse/document.js";
import {
  type Converted,
  copiedFiles,
  type Draft,
  eachAt,
  keysOf,
  type Reader,
  tagsAt,
  textAt,
  textsAt,
  unread,
} from "./draft.js";
import { foreignTool, not, skillUsed, typedCheck, unknownType } from "./typed.js";

export function vallyDrafts(document: Document, reader: Reader): Draft[] {
  return eachAt(document, "stimuli").map((stimulus) => {
    const environments = [document, stimulus].map((at) => partOf(at, "environment"));
    const rubric = eachAt(stimulus, "rubric");
    const constraints = partOf(stimulus, "constraints");
    const graders = [...eachAt(document, "graders"), ...eachAt(stimulus, "graders")];
    return {
      at: stimulus,
      id: textAt(stimulus, "name"),
      input: textAt(stimulus, "prompt") ?? "",
      tags: tagsAt(stimulus),
      checks: [
        ...graders.flatMap((at) => graderChecks(at, rubric.length > 0, reader).map((check) => ({ at, check }))),
        ...rubric.map((at) => ({ at, check: { judge: at.value } })),
        ...keysOf(constraints).flatMap((key) =>
          eachAt(constraints, key).map((at) => ({ at, check: constraintCheck(key, at, reader) })),
        ),
      ],
      fixtures: environments.flatMap((at) => copiedFiles(at, "files")),
      lost: [
        ...unread(stimulus, "name prompt tags environment graders rubric constraints"),
        ...environments.flatMap((at) => unread(at, "skills files")),
      ],
    };
  });
}

function graderChecks(grader: Document, hasRubric: boolean, reader: Reader): Converted[] {
  const type = textAt(grader, "type") ?? "(no type)";
  const config = partOf(grader, "config");
  switch (type) {
    case "skill-invocation":
      return [
        ...textsAt(config, "required").map((name) => skillUsed(name, reader)),
        ...textsAt(config, "disallowed").map((name) => not(skillUsed(name, reader))),
      ];
    case "tool-calls":
      return [foreignTool(undefined)];
    case "tool-call-count":
      return [{ "max-tool-calls": partOf(config, "max").value ?? null }];
    case "prompt": {
      // With no prompt of its own, this grader only asks for the rubric to be judged.
      const prompt = textAt(config, "prompt");
      return prompt ? [{ judge: prompt }] : hasRubric ? [] : [{ why: "It has no prompt and no rubric." }];
    }
    default:
      return [typedCheck(type, config, type.endsWith("contains"))];
  }
}

function constraintCheck(key: string, at: Document, reader: Reader): Converted {
  if (key === "expect_skills") return skillUsed(textAt(at), reader);
  if (key === "reject_skills") return not(skillUsed(textAt(at), reader));
  return key.endsWith("_tools") ? foreignTool(textAt(at)) : unknownType(key);
}
