import type { z } from "zod";
import type { Check, CheckBody } from "../core/suite.js";
import { type Document, errorAt, isRecord, partOf, readText } from "../parse/document.js";
import { parseYaml } from "../parse/parse.js";
import { parseJson } from "../parse/parse-json.js";
import { relativePath } from "../util/files.js";
import { checkSchema } from "./json-schema.js";
import { hashAt, locateFile, type Place, warn, workspacePath } from "./place.js";
import { toRegex } from "./regex.js";
import { type CheckKind, flagOf, type NativeCheck, type Operands } from "./schema.js";

type Builders = { [Kind in CheckKind]: (operand: Operands[Kind], at: Document, place: Place) => CheckBody[] };

const textOf = (operand: Operands["equals"]) =>
  typeof operand === "string"
    ? { text: operand }
    : { text: operand.text, ...(operand.ignoreCase && { ignoreCase: true }) };

const builders: Builders = {
  contains: (texts) => texts.map((text) => ({ kind: "contains", ...textOf(text) })),
  equals: (text) => [{ kind: "equals", ...textOf(text) }],
  regex: (patterns, at, place) =>
    patterns.map((pattern, index) => {
      if (typeof pattern === "string" && /^\/.+\/$/.test(pattern)) {
        const fix = "Remove them, or write `{ pattern: … }` if they are meant.";
        warn(place, at, "regex-slashes", "The slashes around this regex are matched as slashes.", fix);
      }
      return { kind: "regex", ...toRegex(pattern, partOf(at, index)) };
    }),
  "json-schema": (schema, at, place) => [
    { kind: "json-schema", schema: typeof schema === "string" ? schemaFile(schema, at, place) : schema },
  ],
  json(operand, at) {
    if (typeof operand === "string") return [{ kind: "json", path: operand }];
    const { path, set } = operand;
    const given = [operand.equals, operand.value, set].filter((value) => value !== undefined);
    if (given.length > 1) throw errorAt(at, "`json` takes only one of `equals`, `value` and `set`.", "Keep one.");
    return [{ kind: "json", path, ...(set ? { set } : given.length > 0 && { equals: given[0] }) }];
  },
  run: (operand) => [{ kind: "run", ...(typeof operand === "string" ? { command: operand } : operand) }],
  "file-exists": (paths, at) => paths.map((path) => ({ kind: "file-exists", path: checkedPath(path, at) })),
  "file-contains"({ path, text, regex }, at) {
    if ((text === undefined) === (regex === undefined)) {
      throw errorAt(at, "`file-contains` takes either `text` or `regex`.", "Give one of them.");
    }
    const wanted = regex === undefined ? { text } : { regex: toRegex(regex, partOf(at, "regex")) };
    return [{ kind: "file-contains", path: checkedPath(path, at), ...wanted }];
  },
  "max-words": (limit) => [{ kind: "max-words", limit }],
  "max-tool-calls": (limit) => [{ kind: "max-tool-calls", limit }],
  "tool-called": (calls) => [
    { kind: "tool-called", calls: calls.map((call) => (typeof call === "string" ? { name: call } : call)) },
  ],
  "skill-used": (name) => [{ kind: "skill-used", name: typeof name === "string" ? name : null }],
  module(operand, at, place) {
    const { path, options } = typeof operand === "string" ? { path: operand, options: undefined } : operand;
    const real = locateFile(place, path, at);
    const hash = hashAt(place, real, at);
    return [{ kind: "module", path: relativePath(place.root, real), hash, ...(options !== undefined && { options }) }];
  },
  judge: (criteria) => criteria.map((criterion) => ({ kind: "judge", criterion })),
  "read-only": () => [{ kind: "read-only" }],
  "cites-version": () => [{ kind: "cites-version" }],
  finished: () => [{ kind: "finished" }],
};

/** One item of `expected` may name several checks. */
export async function toChecks(item: z.output<typeof NativeCheck>, at: Document, place: Place): Promise<Check[]> {
  if (typeof item === "string") {
    if (/^(not-)?(read-only|cites-version|skill-used)$/.test(item)) {
      const fix = `Write \`${item}: true\` for the check, or \`contains: ${item}\` for the text.`;
      warn(place, at, "bare-check-name", `Bare text means \`contains\`, so this looks for "${item}".`, fix);
    }
    return [{ kind: "contains", text: item, negated: false }];
  }
  const checks: Check[] = [];
  // The schema gives the keys in its own order, and the file's order is the one to report in.
  for (const key of Object.keys(at.value as object)) {
    const kind = key.replace(/^not-/, "") as CheckKind;
    const written = item[key];
    if (written === undefined || key === "by") continue;
    const operand = kind === "skill-used" && /^(true|false|yes|no)$/i.test(String(written)) ? flagOf(written) : written;
    const negated = (key !== kind) !== (operand === false && kind !== "json-schema");
    const build = builders[kind] as (operand: unknown, at: Document, place: Place) => CheckBody[];
    for (const body of build(operand, partOf(at, key), place)) {
      if (body.kind === "json-schema") await checkSchema(body.schema, partOf(at, key));
      checks.push({ ...body, negated, ...(item.by === "model" && { by: "model" }) });
    }
  }
  return checks;
}

function schemaFile(path: string, at: Document, place: Place): Record<string, unknown> | boolean {
  const file = relativePath(place.root, locateFile(place, path, at));
  const { value } = (/\.ya?ml$/i.test(file) ? parseYaml : parseJson)(readText(place.root, file), file);
  if (isRecord(value) || typeof value === "boolean") return value;
  throw errorAt(at, `${file} does not hold a JSON Schema.`, "Name a file that holds one object.");
}

/** No file is called `*.tmp`, so a check that it is absent could never fail. */
function checkedPath(path: string, at: Document): string {
  if (path.includes("*"))
    throw errorAt(at, `The path ${path} is not expanded.`, "Name one file, or use `run` with `find`.");
  return workspacePath(path, at);
}
