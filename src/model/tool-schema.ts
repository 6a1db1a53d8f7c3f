import type { ToolDefinition } from "../core/model.js";
import { canonical } from "../util/hash.js";

type Schema = Record<string, unknown>;
interface Fields {
  properties: Map<string, unknown[]>;
  required: string[];
}

/** Both vendors refuse a tool whose schema has one of these at its root. */
const REFUSED = ["oneOf", "anyOf", "allOf", "not", "enum", "const", "$ref"];

/** The tool with a plain object for its schema. It takes at least what the original does, and the tool checks the rest. */
export function withPlainSchema(tool: ToolDefinition): ToolDefinition {
  const { parameters: root } = tool;
  const refused = Object.entries(root).filter(([key]) => REFUSED.includes(key));
  if (refused.length === 0) return { ...tool, parameters: { properties: {}, ...root, type: "object" } };
  const { properties, required } = fieldsOf(root, root, new Set());
  const merged = [...properties].map(([name, forms]) => [name, forms.length > 1 ? { anyOf: forms } : forms[0]]);
  const kept = Object.entries(root).filter(([key]) => !REFUSED.includes(key));
  return {
    ...tool,
    description: `${tool.description}\n\nThe arguments must also fit: ${JSON.stringify(Object.fromEntries(refused))}`,
    parameters: { ...Object.fromEntries(kept), type: "object", properties: Object.fromEntries(merged), required },
  };
}

function fieldsOf(schema: Schema, root: Schema, within: Set<Schema>): Fields {
  const partsOf = (parts: unknown): Fields[] =>
    (Array.isArray(parts) ? parts : [])
      .filter((part) => part && typeof part === "object" && part !== schema && !within.has(part))
      .map((part) => fieldsOf(part, root, new Set([...within, schema])));
  const always = [...partsOf(schema.allOf), ...partsOf([targetOf(schema.$ref, root)])];
  const choices = [...partsOf(schema.oneOf), ...partsOf(schema.anyOf)];
  const properties = new Map(Object.entries(schema.properties ?? {}).map(([name, form]) => [name, [form]]));
  for (const [name, forms] of [...always, ...choices].flatMap((part) => [...part.properties])) {
    const all = [...(properties.get(name) ?? []), ...forms];
    properties.set(name, [...new Map(all.map((form) => [canonical(form), form])).values()]);
  }
  const required = [
    ...(Array.isArray(schema.required) ? schema.required : []),
    ...always.flatMap((part) => part.required),
    ...(choices[0]?.required ?? []).filter((name) => choices.every((part) => part.required.includes(name))),
  ];
  return { properties, required: [...new Set(required)] };
}

function targetOf(reference: unknown, root: Schema): unknown {
  if (typeof reference !== "string" || !reference.startsWith("#/")) return undefined;
  return reference
    .split("/")
    .slice(1)
    .reduce<unknown>((node, key) => (node as Schema | undefined)?.[key], root);
}
