import { posix } from "node:path";
import { type Fields, fieldsOf, isRecord } from "../../parse/document.js";
import { readFields } from "./document.js";
import {
  anyOf,
  type Checkout,
  type Condition,
  type Gate,
  gateOf,
  type Route,
  stringsOf,
  type Truth,
  under,
  unknownRoute,
} from "./gate.js";
import { routesOf } from "./script.js";

const CHANGE_EVENTS = ["push", "pull_request", "pull_request_target", "merge_group"];
const MAX_NESTING = 4;

export function githubGates(checkout: Checkout, file: string): Gate[] {
  const workflow = readFields(checkout, file);
  if (!workflow) return [gateOf(file, null, unknownRoute("The file cannot be read as YAML."))];
  const triggers = isRecord(workflow.on)
    ? workflow.on
    : Object.fromEntries(stringsOf(workflow.on).map((event) => [event, {}]));
  const events = CHANGE_EVENTS.filter((event) => event in triggers);
  const filters = events.map((event) => filterOf(fieldsOf(triggers[event])));
  if ("workflow_run" in triggers) filters.push(() => null);
  const selects = (path: string): Truth => anyOf(filters.map((filter) => filter(path)));
  return Object.keys(fieldsOf(workflow.jobs)).flatMap((job) =>
    jobRoutes(checkout, workflow, job, events, 0).map((route) => gateOf(file, job, route, selects)),
  );
}

function jobRoutes(checkout: Checkout, workflow: Fields, name: string, events: string[], depth: number): Route[] {
  const jobs = fieldsOf(workflow.jobs);
  const job = fieldsOf(jobs[name]);
  const conditions = conditionsOf(job, events);
  // A job is skipped with any job that it needs, unless its own `if` says otherwise.
  const needed = new Set(/always\(\)|cancelled\(\)/.test(String(job.if)) ? [] : stringsOf(job.needs));
  for (const other of needed) {
    const { if: condition, needs } = fieldsOf(jobs[other]);
    conditions.push(...conditionsOf({ if: condition }, events));
    for (const next of stringsOf(needs)) needed.add(next);
  }
  if (typeof job.uses !== "string") {
    const defaults = { ...fieldsOf(fieldsOf(workflow.defaults).run), ...fieldsOf(fieldsOf(job.defaults).run) };
    return under(stepRoutes(checkout, job.steps, defaults, events, depth), conditions);
  }
  const called =
    job.uses.startsWith("./") && depth < MAX_NESTING ? readFields(checkout, posix.normalize(job.uses)) : null;
  const routes = called
    ? Object.keys(fieldsOf(called.jobs)).flatMap((each) => jobRoutes(checkout, called, each, events, depth + 1))
    : [unknownRoute(`The workflow ${job.uses} cannot be read.`)];
  return under(routes, conditions, [job.uses]);
}

function stepRoutes(checkout: Checkout, steps: unknown, defaults: Fields, events: string[], depth: number): Route[] {
  return (Array.isArray(steps) ? steps : []).filter(isRecord).flatMap((step) => {
    const { run, uses, shell, "working-directory": folder = "." } = { ...defaults, ...step } as Fields;
    const conditions = conditionsOf(step, events);
    if (typeof run === "string") {
      const start = {
        folder: posix.normalize(String(folder)),
        errexit: true,
        pipefail: /^bash$|pipefail/.test(String(shell)),
      };
      return under(routesOf(checkout, run, start), conditions);
    }
    if (typeof uses !== "string") return [];
    const local = uses.startsWith("./");
    const files = local && depth < MAX_NESTING ? ["action.yml", "action.yaml"] : [];
    const inner = fieldsOf(files.map((file) => readFields(checkout, posix.join(uses, file))).find(Boolean)?.runs).steps;
    if (inner) return under(stepRoutes(checkout, inner, {}, events, depth + 1), conditions, [uses]);
    const may = local || /ratchet/.test(uses) || /ratchet\S* verify/.test(JSON.stringify(step.with ?? ""));
    return may ? under([unknownRoute(`What the action ${uses} runs cannot be read.`)], conditions, [uses]) : [];
  });
}

function conditionsOf(
  { if: condition = true, "continue-on-error": lenient = false }: Fields,
  events: string[],
): Condition[] {
  const ignored = truthOf(lenient, events);
  return [
    { holds: truthOf(condition, events), why: `It depends on \`if: ${condition}\`.` },
    { holds: ignored === null ? null : !ignored, why: "`continue-on-error` lets it fail." },
  ];
}

/** Decides the expressions that need nothing but the event, for a run in which all has gone well so far. */
function truthOf(expression: unknown, events: string[]): Truth {
  const text = String(expression).replace(/^\s*\$\{\{|\}\}\s*$|\s/g, "");
  if (/^(true|always\(\)|success\(\)|!cancelled\(\))$/.test(text)) return true;
  if (/^(false|failure\(\)|cancelled\(\))$/.test(text)) return false;
  const [, operator, named] = /^github\.event_name([=!])='(\w+)'$/.exec(text) ?? [];
  return named ? events.some((event) => (event === named) === (operator === "=")) : null;
}

function filterOf(trigger: Fields): (path: string) => Truth {
  const has = (key: string): boolean => key in trigger || `${key}-ignore` in trigger;
  const types = stringsOf(trigger.types);
  const onChange = types.length === 0 || types.some((type) => /^(opened|synchronize|checks_requested)$/.test(type));
  if (!onChange || (has("tags") && !has("branches"))) return () => false;
  if (!has("paths")) return () => true;
  try {
    const patterns = stringsOf(trigger.paths ?? trigger["paths-ignore"]).map((pattern) => ({
      wanted: !pattern.startsWith("!"),
      regex: regexOf(pattern.replace(/^!/, "")),
    }));
    // The last pattern that matches decides.
    return (path) => (patterns.findLast(({ regex }) => regex.test(path))?.wanted ?? false) === "paths" in trigger;
  } catch {
    return () => null;
  }
}

/** GitHub's filters are not globs: `**` crosses folders anywhere, and `?` and `+` repeat the character before them. */
function regexOf(pattern: string): RegExp {
  const wild: Record<string, string> = { "**/": "(?:.*/)?", "**": ".*", "*": "[^/]*" };
  return new RegExp(`^${pattern.replace(/\\.|\*\*\/?|[*.(){}|^$]/g, (part) => wild[part] ?? `\\${part.at(-1)}`)}$`);
}
