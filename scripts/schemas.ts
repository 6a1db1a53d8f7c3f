// Writes the JSON Schemas that editors use, and the manual's reference, from the zod schemas that Ratchet validates with.
import { mkdirSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { z } from "zod";
import { Config } from "../src/core/config.js";
import { NativeCase, SettingsFile } from "../src/suite/schema.js";
import { referencePage } from "./reference.js";

const cases = z.array(NativeCase);
const SOURCES = {
  config: Config.meta({ title: "ratchet.yaml" }),
  cases: z.union([cases, z.object({ cases: cases.nullable() })]).meta({ title: "Ratchet cases" }),
  suite: SettingsFile.meta({ title: "Ratchet suite.yaml" }),
};

/** The text of each file in schemas/, by its name. */
export function schemaFiles(): Record<string, string> {
  return Object.fromEntries(
    Object.entries(SOURCES).map(([name, source]) => {
      const schema = z.toJSONSchema(source, {
        io: "input",
        target: "draft-7",
        reused: name === "cases" ? "ref" : "inline",
      });
      return [`${name}.schema.json`, `${JSON.stringify(schema, null, 2)}\n`];
    }),
  );
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const folder = new URL("../schemas/", import.meta.url);
  mkdirSync(folder, { recursive: true });
  for (const [name, text] of Object.entries(schemaFiles())) writeFileSync(new URL(name, folder), text);
  writeFileSync(new URL("../docs/reference/commands.md", import.meta.url), await referencePage());
}
