import { posix } from "node:path";
import { type Document, partOf } from "../../parse/document.js";
import { type Draft, eachAt, flagAt, tagsAt, textAt, unread } from "./draft.js";
import { foreignTool, typedCheck, unknownType } from "./typed.js";

const KEYS =
  "name prompt tags setup assertions rubric expect_tools reject_tools expect_activation max_turns max_tokens timeout";

/** The `scenarios` of dotnet's skill validator, which ignores letter case in the answer. */
export function dotnetDrafts(document: Document): Draft[] {
  const scenarios = eachAt(document, "scenarios");
  const isDormant = (at: Document) => flagAt(at, "expect_activation") === false;
  // The key is used both for "must stay out" and for "need not load". No suite is mostly about staying out.
  const staysOut = scenarios.filter(isDormant).length <= Math.max(1, scenarios.length / 2);
  const why = staysOut
    ? '`expect_activation: false` is taken as "the skill must stay out". If it only need not load, remove `applies`.'
    : '`expect_activation: false` is on most cases here, so it is taken as "need not load". If the skill must stay out, add `applies: false`.';
  return scenarios.map((scenario) => {
    const setup = partOf(scenario, "setup");
    const copiesFolder = flagAt(setup, "copy_test_files");
    const under = (...keys: string[]) => keys.flatMap((key) => eachAt(scenario, key).map((at) => ({ key, at })));
    return {
      at: scenario,
      id: textAt(scenario, "name"),
      input: textAt(scenario, "prompt") ?? "",
      tags: tagsAt(scenario),
      applies: !(staysOut && isDormant(scenario)),
      doubts: isDormant(scenario) ? [{ at: partOf(scenario, "expect_activation"), why }] : [],
      checks: [
        ...eachAt(scenario, "assertions").map((at) => ({
          at,
          check: typedCheck(textAt(at, "type") ?? "(no type)", at, true),
        })),
        ...eachAt(scenario, "rubric").map((at) => ({ at, check: { judge: at.value } })),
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
