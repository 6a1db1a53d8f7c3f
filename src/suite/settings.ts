import { statSync } from "node:fs";
import { isAbsolute, posix } from "node:path";
import { realPath } from "../core/reach.js";
import { DEFAULT_SETTINGS, type SuiteSettings } from "../core/suite.js";
import { type Document, errorAt, partOf } from "../parse/document.js";
import { validate } from "../parse/validate.js";
import { isInside, relativePath } from "../util/files.js";
import { readDocument } from "./case-file.js";
import { checkSchema } from "./json-schema.js";
import { allowed, hashAt, locateFile, lookUp, type Place } from "./place.js";
import { SettingsFile } from "./schema.js";

export const SETTINGS_FILE = /^suite\.ya?ml$/i;

/** `named` holds the hash of each file that a command names, by its path in the repository. */
export async function readSettings(
  place: Place,
  file: string,
): Promise<{ settings: SuiteSettings; named: Record<string, string> }> {
  const read = readDocument(place, file);
  const document = { ...read, value: read.value ?? {} };
  const written = validate(SettingsFile, document);
  const named: Record<string, string> = {};

  function withPaths<Item extends { name: string; command: string[] }>(key: string, items: Item[]): Item[] {
    return items.map((item, index) => {
      const at = partOf(document, key, index);
      if (items.findIndex(({ name }) => name === item.name) < index || item.name === "load_skill") {
        throw errorAt(at, `The name \`${item.name}\` is taken.`, "Choose another.");
      }
      const command = item.command.map((word, position) =>
        resolveWord(place, word, position === 0, partOf(at, "command", position), named),
      );
      return { ...item, command };
    });
  }

  for (const [index, tool] of written.tools.entries()) {
    await checkSchema(tool.parameters, partOf(document, "tools", index, "parameters"));
  }
  const settings: SuiteSettings = {
    tools: withPaths("tools", written.tools),
    mcp: withPaths(
      "mcp",
      written.mcp.map((server) => ({ ...server, command: server.command ?? [] })),
    ),
    builtinTools: DEFAULT_SETTINGS.builtinTools.filter((name) => written.builtinTools?.includes(name) ?? true),
    network: written.network,
    judgeGates: written.judge.gates,
  };
  if (written.product) {
    const at = partOf(document, "product", "contract");
    const real = locateFile(place, written.product.contract, at);
    const hash = hashAt(place, real, at);
    settings.product = { ...written.product, contract: relativePath(place.root, real), hash };
  }
  return { settings, named };
}

/** Commands run from the repository's root, so a word that names a file is rewritten to start there. */
function resolveWord(
  place: Place,
  word: string,
  isProgram: boolean,
  at: Document,
  named: Record<string, string>,
): string {
  const [, option = "", path = ""] = /^(--?[\w-]+=)?(.*)$/s.exec(word) ?? [];
  const real = path && path !== "." ? lookUp(place, path) : null;
  if (!real) {
    const isScript = /^\.\.?\/\S+\.\w+$|^[\w./-]+\.([cm]?[jt]s|py|sh|rb)$/.test(word) && !isAbsolute(word);
    return isScript ? locateFile(place, word, at) : word;
  }
  if (!isInside(place.root, real)) return isAbsolute(path) ? word : allowed(place, real, path, at);
  const isFile = statSync(real).isFile();
  const isOwn = place.bases.some((base) => isInside(realPath(posix.join(place.root, base)) ?? base, real));
  // A bare word may match by chance, as the `test` of `npm test` does. Only the suite's own files claim it.
  if (!path.includes("/") && (isProgram ? !(isFile && isOwn) : !isFile && !isOwn)) return word;
  const shown = relativePath(place.root, allowed(place, real, path, at));
  if (isFile) named[shown] = hashAt(place, real, at);
  return `${option}${isProgram && !shown.includes("/") ? "./" : ""}${shown}`;
}
