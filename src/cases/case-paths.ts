import { isRecord } from "../parse/document.js";

/** `code`: a module, which may import its neighbours. */
export type Visit = (path: string, kind: "data" | "code") => string;

/** A copy of a case as it is written, with each path to a fixture, a schema or a module replaced by `visit`'s answer. */
export function mapPaths(written: unknown, visit: Visit): unknown {
  const data = (value: unknown): unknown => (typeof value === "string" ? visit(value, "data") : value);
  const code = (value: unknown): unknown => (typeof value === "string" ? visit(value, "code") : value);
  const check = (item: unknown): unknown =>
    mapValues(item, (operand, key) => {
      if (/^(not-)?json-schema$/.test(key)) return data(operand);
      if (!/^(not-)?module$/.test(key)) return operand;
      return isRecord(operand) ? { ...operand, path: code(operand.path) } : code(operand);
    });
  return mapValues(written, (value, key) => {
    if (key === "files" || key === "checkFiles") return Array.isArray(value) ? value.map(data) : mapValues(value, data);
    if (key === "expected") return Array.isArray(value) ? value.map(check) : check(value);
    return value;
  });
}

function mapValues(value: unknown, change: (item: unknown, key: string) => unknown): unknown {
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, change(item, key)]));
}

/** The relative paths that a module imports or opens beside itself. */
export function pathsIn(source: string): string[] {
  return [...source.matchAll(/["'`](\.\.?\/[^"'`\n]+)["'`]/g)].map((match) => match[1] as string);
}
