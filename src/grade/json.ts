import type { CheckBody } from "../core/suite.js";
import { type Schema, validatorOf } from "../suite/json-schema.js";
import { canonical } from "../util/hash.js";
import { jsonOrNothing } from "../util/json.js";
import { listed } from "../util/text.js";
import { bounded } from "./bounded.js";
import { holds, lacks, type Observation, shown } from "./observation.js";

const PATH_STEP = /\[(?:"([^"]*)"|'([^']*)'|([^\]]*))\]|([^.[]+)/g;

/** The whole text as JSON, or else its last fenced block that is JSON. Undefined if there is neither. */
export function jsonIn(text: string): unknown {
  const fenced = text.split("```").filter((_part, index) => index % 2 === 1);
  const whole = /^```\w*\s([\s\S]*)```$/.exec(text.trim())?.slice(1) ?? [];
  for (const part of [text, ...whole, ...fenced.reverse().map((block) => block.replace(/^json\w*/i, ""))]) {
    const value = jsonOrNothing(part);
    if (value !== undefined) return value;
  }
  return undefined;
}

/** Servers that cannot enforce a schema let a model put its reasoning, or a sentence, around the JSON. */
export function jsonInReply(text: string): unknown {
  const answer = text.replace(/^\s*<(think|thinking)>[\s\S]*?<\/\1>/, "");
  return jsonIn(answer) ?? jsonIn(answer.slice(answer.indexOf("{"), answer.lastIndexOf("}") + 1));
}

const notJson = (output: string) => lacks(`The answer must be JSON, but is ${shown(output, 100)}.`);

export function jsonAt(output: string, { path, equals, set }: Extract<CheckBody, { kind: "json" }>): Observation {
  const answer = jsonIn(output);
  if (answer === undefined) return notJson(output);
  const value = valueAt(answer, stepsOf(path));
  const wanted = set ? `the items ${shown(set)}, in any order` : equals === undefined ? "a value" : shown(equals);
  const problem = (found: string) => lacks(`The answer's JSON must have ${wanted} at ${path}, but ${found}.`);
  if (value === undefined) return problem("has nothing there");
  if (set) {
    if (!Array.isArray(value)) return problem(`has ${shown(value)}, which is not a list`);
    const [missing, extra] = [without(set, value), without(value, set)];
    const faults = [missing.length > 0 && `lacks ${shown(missing)}`, extra.length > 0 && `also has ${shown(extra)}`];
    if (faults.some(Boolean)) return problem(faults.filter(Boolean).join(" and "));
  } else if (equals !== undefined && canonical(value) !== canonical(equals)) {
    return problem(`has ${shown(value)}`);
  }
  return holds(`The answer's JSON has ${shown(value)} at ${path}, which it must not.`);
}

export async function fitsSchema(output: string, schema: Schema): Promise<Observation> {
  const validate = await validatorOf(schema);
  const answer = jsonIn(output);
  if (answer === undefined) return notJson(output);
  if (bounded(() => validate(answer))) return holds("The answer's JSON fits a schema that it must not fit.");
  const problems = (validate.errors ?? []).map(({ instancePath, message, params }) => {
    const detail = params.allowedValues ?? params.allowedValue ?? params.additionalProperty;
    return `${instancePath || "the top level"} ${message}${detail === undefined ? "" : ` (${shown(detail)})`}`;
  });
  return lacks(`The answer's JSON does not fit the schema: ${listed(problems)}.`);
}

/** Takes `a.b[0]`, `$.a["b.c"]` and the JSON Pointer `/a/b/0`. */
function stepsOf(path: string): string[] {
  if (path.startsWith("/"))
    return path
      .split("/")
      .slice(1)
      .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
  const steps = path.replace(/^\$(?=$|[.[])/, "").matchAll(PATH_STEP);
  return [...steps].map((step) => step[1] ?? step[2] ?? step[3] ?? step[4] ?? "");
}

function valueAt(value: unknown, [step, ...rest]: string[]): unknown {
  if (step === undefined) return value;
  if (step === "*" && Array.isArray(value)) {
    const found = value.map((item) => valueAt(item, rest)).filter((item) => item !== undefined);
    if (found.length === 0 && value.length > 0) return undefined;
    return rest.includes("*") ? found.flat() : found;
  }
  if (value === null || typeof value !== "object" || !Object.hasOwn(value, step)) return undefined;
  return valueAt((value as Record<string, unknown>)[step], rest);
}

function without(items: unknown[], others: unknown[]): unknown[] {
  const known = new Set(others.map((item) => canonical(item)));
  return items.filter((item) => !known.has(canonical(item)));
}
