import { type Document, partOf } from "../../parse/document.js";
import {
  type Converted,
  copiedFiles,
  type Draft,
  type DraftCheck,
  eachAt,
  keysOf,
  type Reader,
  requireFew,
  tagsAt,
  textAt,
  textsAt,
  turnsOf,
  unread,
} from "./draft.js";
import { commandLine, scriptCheck } from "./scripts.js";
import { foreignTool, not, skillUsed, typedCheck, unknownType } from "./typed.js";

export function vallyDrafts(document: Document, reader: Reader): Draft[] {
  const [stimuli, shared] = [eachAt(document, "stimuli"), eachAt(document, "graders")];
  requireFew(document, stimuli.length, shared.length);
  return stimuli.map((stimulus) => {
    const environments = [document, stimulus].map((at) => partOf(at, "environment"));
    const rubric = eachAt(stimulus, "rubric");
    const constraints = partOf(stimulus, "constraints");
    const graders = [...shared, ...eachAt(stimulus, "graders")];
    const [skill, ...others] = new Set(environments.flatMap((at) => textsAt(at, "skills")));
    return {
      at: stimulus,
      id: textAt(stimulus, "name"),
      skill: others.length === 0 ? skill : undefined,
      ...turnsOf(textAt(stimulus, "prompt"), eachAt(stimulus, "turns")),
      tags: tagsAt(stimulus),
      checks: [
        ...graders.flatMap((at) =>
          textAt(at, "type") === "program"
            ? programCheck(at, reader)
            : graderChecks(at, rubric.length > 0).map((check) => ({ at, check })),
        ),
        ...rubric.map((at) => ({ at, check: { judge: at.value } })),
        ...keysOf(constraints).flatMap((key) =>
          eachAt(constraints, key).map((at) => ({ at, check: constraintCheck(key, at) })),
        ),
      ],
      fixtures: environments.flatMap((at) => copiedFiles(at, "files")),
      lost: [
        ...unread(stimulus, "name prompt turns tags environment graders rubric constraints"),
        ...environments.flatMap((at) => unread(at, "skills files")),
      ],
    };
  });
}

/** The program fails by its exit code, or by printing a result that says so. */
function programCheck(at: Document, reader: Reader): DraftCheck {
  const line = `export EVALUATE_WORKSPACE="$PWD"; said=$(${commandLine(partOf(at, "config"))}); code=$?; echo "$said"`;
  const check = scriptCheck(at, `${line}; test $code = 0 && ! echo "$said" | grep -Eq '"passed" *: *false'`, reader);
  return { ...check, doubt: "The program gets the workspace, but no EVALUATE_GRADER_INPUT. Check that it needs none." };
}

function graderChecks(grader: Document, hasRubric: boolean): Converted[] {
  const type = textAt(grader, "type") ?? "(no type)";
  const config = partOf(grader, "config");
  if (textAt(grader, "turn")) return [{ why: "It checks one turn, and native checks see the last answer." }];
  switch (type) {
    case "skill-invocation":
      return [
        ...textsAt(config, "required").map((name) => skillUsed(name)),
        ...textsAt(config, "disallowed").map((name) => not(skillUsed(name))),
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

function constraintCheck(key: string, at: Document): Converted {
  if (key === "expect_skills") return skillUsed(textAt(at));
  if (key === "reject_skills") return not(skillUsed(textAt(at)));
  return key.endsWith("_tools") ? foreignTool(textAt(at)) : unknownType(key);
}
