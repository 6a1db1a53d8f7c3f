import type { Check, CheckBody, ExpectedCall } from "../core/suite.js";
import { oneLine } from "../util/text.js";
import { shown } from "./observation.js";

/** The check in a few words, such as `not-contains "total"`. */
export function describeCheck(check: Check): string {
  return `${check.negated ? "not-" : ""}${check.kind} ${subjectOf(check)}`.trimEnd();
}

export function describeCall({ name, args, refused }: ExpectedCall): string {
  const ending = refused === undefined ? "" : refused ? " (refused)" : " (served)";
  return `${name}${args ? ` with ${shown(args)}` : ""}${ending}`;
}

export function describeRegex({ source, flags }: { source: string; flags: string }): string {
  return `/${oneLine(source, 200)}/${flags}`;
}

function subjectOf(check: CheckBody): string {
  switch (check.kind) {
    case "contains":
    case "equals":
      return `${shown(check.text)}${check.ignoreCase ? " in any letter case" : ""}`;
    case "regex":
      return describeRegex(check);
    case "json-schema":
      return shown(check.schema);
    case "json":
      if (check.set) return `${check.path} is the set ${shown(check.set)}`;
      return check.equals === undefined ? `${check.path} exists` : `${check.path} equals ${shown(check.equals)}`;
    case "run":
      return `${shown(check.command)}${check.minScore === undefined ? "" : ` scores ${check.minScore} or more`}`;
    case "file-exists":
    case "module":
      return check.path;
    case "file-contains":
      return `${check.path} ${check.regex ? describeRegex(check.regex) : shown(check.text ?? "")}`;
    case "max-words":
    case "max-tool-calls":
      return String(check.limit);
    case "tool-called":
      return check.calls.map(describeCall).join(", then ");
    case "skill-used":
      return check.name ?? "";
    case "judge":
      return shown(check.criterion, 500);
    case "read-only":
    case "cites-version":
    case "finished":
      return "";
  }
}
