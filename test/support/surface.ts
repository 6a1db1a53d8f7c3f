// Every name that a user's program can rely on, a line each.
import { Command } from "commander";
import { z } from "zod";
import { setupOperation } from "../../src/cli/operation.js";
import { SERVICES } from "../../src/cli/services.js";
import { Config } from "../../src/core/config.js";
import { openApi } from "../../src/http/openapi.js";
import * as library from "../../src/index.js";
import { CATALOGUE } from "../../src/ops/catalogue.js";
import { Estimate } from "../../src/run/estimate.js";
import { connect } from "../mcp/client.js";

/** The paths of a JSON Schema's fields, with the words that a field may hold. */
function fieldsOf(schema, path = "", root = schema, open = []) {
  if (!schema || typeof schema !== "object" || open.includes(schema)) return [];
  const inner = (part, at = path) => fieldsOf(part, at, root, [...open, schema]);
  const referred = schema.$ref
    ?.split("/")
    .slice(1)
    .reduce((at, key) => at[key], root);
  return [
    ...inner(referred),
    ...(schema.enum ?? ("const" in schema ? [schema.const] : [])).map((word) => `${path}=${word}`),
    ...[schema.anyOf, schema.oneOf, schema.allOf].flatMap((parts) => parts?.flatMap((part) => inner(part)) ?? []),
    ...inner(schema.items, `${path}[]`),
    ...inner(schema.additionalProperties, `${path}.*`),
    ...Object.entries(schema.properties ?? {}).flatMap(([key, part]) => [
      `${path}.${key}`,
      ...inner(part, `${path}.${key}`),
    ]),
  ];
}

const zodFields = (schema, io) => fieldsOf(z.toJSONSchema(schema, { io, unrepresentable: "any" }));

function usageOf(setup) {
  const command = new Command();
  setup(command);
  return [
    ...command.registeredArguments.map((_each, index) => `argument ${index + 1}`),
    ...command.options.map(({ long }) => long),
  ];
}

/** For each part of the surface, its names. */
export async function surface(root) {
  const parts = {
    exports: Object.keys(library),
    methods: Object.keys(library.ratchet()),
    config: zodFields(Config, "input"),
    "json --dry-run": zodFields(Estimate, "output"),
  };
  for (const [name, entry] of Object.entries(CATALOGUE)) {
    const { operation } = await entry.load();
    parts[`command ${name}`] = usageOf(await setupOperation(name, entry));
    parts[`input ${name}`] = zodFields(operation.input, "input");
    parts[`json ${name}`] = zodFields(operation.output, "output");
  }
  for (const { name, setup } of SERVICES) parts[`command ${name}`] = usageOf(await setup());
  const api = await openApi("0", true);
  for (const [path, methods] of Object.entries(api.paths)) {
    for (const [method, { requestBody }] of Object.entries(methods)) {
      parts[`http ${method} ${path}`] = fieldsOf(requestBody?.content["application/json"].schema, "", api);
    }
  }
  for (const tool of (await (await connect(root)).client.listTools()).tools) {
    parts[`mcp ${tool.name}`] = [...fieldsOf(tool.inputSchema, "in"), ...fieldsOf(tool.outputSchema, "out")];
  }
  return Object.fromEntries(Object.entries(parts).map(([part, names]) => [part, [...new Set(names)].sort()]));
}

/** What `released` names and `now` lacks. */
export function missingFrom(now, released) {
  return Object.entries(released).flatMap(([part, names]) =>
    now[part] ? names.filter((name) => !now[part].includes(name)).map((name) => `${part}: ${name}`) : [part],
  );
}
