import { posix } from "node:path";
import { type Document, partOf } from "../../parse/document.js";
import { flagOf } from "../schema.js";
import { type Draft, eachAt, tagsAt, textAt, unread } from "./draft.js";
import { foreignTool, typedCheck, unknownType } from "./typed.js";

const KEYS =
  "name prompt tags setup assertions rubric expect_tools reject_tools expect_activation max_turns max_tokens timeout";

/** The `scenarios` of dotnet's skill validator, which ignores letter case in the answer. */
export function dotnetDrafts(document: Document): Draft[] {
  return eachAt(document, "scenarios").map((scenario) => {
    const setup = partOf(scenario, "setup");
    const copiesFolder = flagOf(partOf(setup, "copy_test_files").value);
    const under = (...keys: string[]) => keys.flatMap((key) => eachAt(scenario, key).map((at) => ({ key, at })));
    return {
      at: scenario,
      id: textAt(scenario, "name"),
      input: textAt(scenario, "prompt") ?? "",
      tags: tagsAt(scenario),
      applies: flagOf(partOf(scenario, "expect_activation").value),
      checks: [
        ...under("assertions").map(({ at }) => ({
          at,
          check: typedCheck(textAt(at, "type") ?? "(no type)", at, true),
        })),
        ...under("rubric").map(({ at }) => ({ at, check: { judge: at.value } })),
        ...under("expect_tools", "reject_tools").map(({ at }) => ({ at, check: foreignTool(textAt(at)) })),
        ...under("max_turns", "max_tokens").map(({ key, at }) => ({ at, check: unknownType(key) })),
      ],
      fixtures: [
        ...(copiesFolder ? [{ at: setup, path: ".", source: "." }] : []),
        ...eachAt(setup, "files").map((at) => {
          const source = textAt(at, "source");
          const path = textAt(at, "path") ?? posix.basename(source ?? "");
          return { at, path, source: source ?? { content: textAt(at, "content") ?? "" } };
        }),
      ],
      // A `source` starts from the skill, which lies at plugins/<plugin>/skills/<skill> for tests/<plugin>/<skill>.
      bases: [
        posix.dirname(document.file),
        posix.dirname(document.file).replace(/(^|\/)tests\/([^/]+)\/([^/]+)$/, "$1plugins/$2/skills/$3"),
      ],
      lost: [...unread(scenario, KEYS), ...unread(setup, "copy_test_files files")],
    };
  });
}
