import picomatch from "picomatch";
import { type Fields, fieldsOf, isRecord } from "../../parse/document.js";
import { readFields } from "./document.js";
import { allOf, anyOf, type Checkout, type Gate, gateOf, stringsOf, type Truth, under, unknownRoute } from "./gate.js";
import { routesOf } from "./script.js";

export const GITLAB_FILE = ".gitlab-ci.yml";

const NOT_JOBS =
  /^(\.|(default|include|stages|variables|workflow|image|services|cache|before_script|after_script|spec)$)/;
/** The pipelines that a change starts. */
const SOURCES = ["merge_request_event", "push"];
const REFS: Record<string, string> = { merge_requests: "merge_request_event", branches: "push", pushes: "push" };

type Selector = (path: string, source: string) => Truth;

export function gitlabGates(checkout: Checkout): Gate[] {
  const gates: Gate[] = [];
  const unknown = (why: string): void => void gates.push(gateOf(GITLAB_FILE, null, unknownRoute(why)));
  const files = new Set([GITLAB_FILE]);
  let pipeline: Fields = {};
  for (const file of files) {
    const fields = readFields(checkout, file);
    if (!fields) unknown(`${file} cannot be read.`);
    pipeline = merged(fields ?? {}, pipeline);
    for (const include of [fields?.include ?? []].flat()) {
      const local = isRecord(include) ? !include.rules && include.local : include;
      if (typeof local === "string" && !local.includes("://")) files.add(local.replace(/^\//, ""));
      else unknown("It includes a file that cannot be read from here.");
    }
  }

  const started = rulesOf(expanded(pipeline, fieldsOf(pipeline.workflow).rules));
  for (const name of Object.keys(pipeline).filter((key) => !NOT_JOBS.test(key))) {
    const job = extended(pipeline, name);
    const before = job.before_script ?? fieldsOf(pipeline.default).before_script ?? pipeline.before_script;
    // The runner checks the exit code of each entry.
    const routes = stringsOf(expanded(pipeline, [before, job.script])).flatMap((script) =>
      routesOf(checkout, script, { folder: ".", errexit: true, pipefail: true }),
    );
    if (job.trigger) routes.push(unknownRoute("It starts another pipeline."));
    const own = job.rules ? rulesOf(expanded(pipeline, job.rules), job) : onlyExcept(job);
    const selects = (path: string): Truth =>
      anyOf(SOURCES.map((source) => allOf([started(path, source), own(path, source)])));
    const conditions = job.rules
      ? []
      : [{ holds: blocks(job), why: "`when` or `allow_failure` lets a change through." }];
    gates.push(...under(routes, conditions).map((route) => gateOf(GITLAB_FILE, name, route, selects)));
  }
  return gates;
}

function merged(base: Fields, over: Fields): Fields {
  const entries = Object.entries(over).map(([key, value]) => {
    const below = base[key];
    return [key, isRecord(below) && isRecord(value) ? merged(below, value) : value];
  });
  return { ...base, ...Object.fromEntries(entries) };
}

function extended(pipeline: Fields, name: string, below: string[] = []): Fields {
  const job = fieldsOf(pipeline[name]);
  const parents = stringsOf(job.extends).filter((parent) => !below.includes(parent));
  return [...parents.map((parent) => extended(pipeline, parent, [...below, name])), job].reduce(merged, {});
}

/** A list with its `!reference` entries filled in. */
function expanded(pipeline: Fields, value: unknown, depth = 0): unknown[] {
  if (Array.isArray(value)) return value.flatMap((item) => expanded(pipeline, item, depth));
  if (!isRecord(value) || !value.reference) return value === undefined ? [] : [value];
  const target = stringsOf(value.reference).reduce<unknown>((part, key) => fieldsOf(part)[key], pipeline);
  return depth < 10 ? expanded(pipeline, target, depth + 1) : [];
}

function blocks({ when = "on_success", allow_failure: lenient = false }: Fields): Truth {
  if (lenient === true || !/^(on_success|always|delayed)$/.test(String(when))) return false;
  return lenient === false || null;
}

/** The first rule that matches decides. Where a match is unknown, the answer stands only if both ways agree. */
function rulesOf(list: unknown[], job: Fields = {}): Selector {
  if (list.length === 0) return () => true;
  const rules = list
    .map(fieldsOf)
    .map((rule) => ({ rule, changes: changesOf(rule.changes), runs: blocks({ ...job, ...rule }) }));
  return (path, source) =>
    rules.reduceRight<Truth>((otherwise, { rule, changes, runs }) => {
      const matches = allOf([truthOf(rule.if, source), changes(path), rule.exists ? null : true]);
      if (matches === null) return runs === otherwise ? runs : null;
      return matches ? runs : otherwise;
    }, false);
}

function onlyExcept({ only, except }: Fields): Selector {
  const parts = (value: unknown): Selector[] => {
    const { refs, changes, variables } = isRecord(value) ? value : ({ refs: value } as Fields);
    const changed = changesOf(changes);
    const ref = (name: string, source: string): Truth =>
      REFS[name] ? REFS[name] === source : /^(tags|schedules|web|api|triggers|pipelines)$/.test(name) ? false : null;
    const present: (Selector | false)[] = [
      refs !== undefined && ((_path, source) => anyOf(stringsOf(refs).map((name) => ref(name, source)))),
      changes !== undefined && changed,
      variables !== undefined && (() => null),
    ];
    return present.filter((part) => part !== false);
  };
  const [wanted, unwanted] = [parts(only), parts(except)];
  return (path, source) => {
    const excluded = anyOf(unwanted.map((part) => part(path, source)));
    return allOf([...wanted.map((part) => part(path, source)), excluded === null ? null : !excluded]);
  };
}

function changesOf(changes: unknown): (path: string) => Truth {
  if (changes === undefined) return () => true;
  const patterns = stringsOf(isRecord(changes) ? changes.paths : changes).filter(Boolean);
  // GitLab crosses folders only at `**/`.
  const matches = picomatch(
    patterns.map((pattern) => pattern.replace(/\*\*(?!\/)/g, "*")),
    { dot: true, nonegate: true },
  );
  return (path) => matches(path) || (patterns.some((pattern) => pattern.includes("$")) ? null : false);
}

/** Decides the expressions that need nothing but the kind of pipeline. A push is one to the default branch. */
function truthOf(expression: unknown, source: string): Truth {
  if (expression === undefined) return true;
  const term = (text: string): Truth => {
    const [, operator, named] = /^\$CI_PIPELINE_SOURCE([=!])=["'](\w+)["']$/.exec(text) ?? [];
    if (named) return (source === named) === (operator === "=");
    if (/^\$CI_MERGE_REQUEST_I?ID$/.test(text)) return source !== "push";
    if (/^\$CI_COMMIT_BRANCH(==\$CI_DEFAULT_BRANCH)?$/.test(text)) return source === "push";
    return text === "$CI_COMMIT_TAG" ? false : null;
  };
  const text = String(expression).replace(/\s/g, "");
  return text.includes("(") ? null : anyOf(text.split("||").map((part) => allOf(part.split("&&").map(term))));
}
