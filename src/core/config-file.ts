import { existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import { readText } from "../parse/document.js";
import { parseYaml } from "../parse/parse.js";
import { validate } from "../parse/validate.js";
import { RatchetError } from "../util/errors.js";
import { CONFIG_FILE, Config } from "./config.js";

/** The defaults, where the file is absent or empty. */
export function loadConfig(root: string): Config {
  if (!lstatSync(join(root, CONFIG_FILE), { throwIfNoEntry: false })) {
    // Running on the defaults would ignore the budget that this file sets.
    if (existsSync(join(root, "ratchet.yml"))) {
      throw new RatchetError("input", "This file is not read.", {
        file: "ratchet.yml",
        fix: "Rename it to ratchet.yaml.",
      });
    }
    return Config.parse({});
  }
  const document = parseYaml(readText(root, CONFIG_FILE), CONFIG_FILE);
  return validate(Config, { ...document, value: withoutEmptySections(document.value ?? {}) });
}

/** A section whose lines are all commented out reads as null. */
function withoutEmptySections(value: unknown): unknown {
  if (typeof value !== "object" || Array.isArray(value)) return value;
  return Object.fromEntries(
    Object.entries(value ?? {}).filter(([key, item]) => item !== null || !(key in Config.shape)),
  );
}
