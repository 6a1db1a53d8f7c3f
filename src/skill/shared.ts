import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join, posix, resolve } from "node:path";
import { CONFIG_FILE } from "../core/config.js";
import { holdsCases } from "../core/eval-shape.js";
import type { Finding } from "../core/finding.js";
import { isJunk, namesIn, OWN_FOLDERS, realPath } from "../core/reach.js";
import type { Skill } from "../core/skill.js";
import { textOf } from "../parse/decode.js";
import { codeOf } from "../util/errors.js";
import { isInside, relativePath, type StoredFile, storeBytes } from "../util/files.js";
import { byCodeUnit } from "../util/hash.js";
import { linkRefusal } from "./read-folder.js";
import { referencesIn } from "./references.js";
import { importedInto, isPrivate } from "./visible.js";

const MAX_FILES = 200;
const MAX_BYTES = 16 * 2 ** 20;
const TOO_MUCH = `would bring the shared files to more than ${MAX_FILES}, or 16 MB`;
/** A skill's own references, and theirs. Further on lies the whole repository. */
const HOPS = 2;
const SECRET =
  /^(\.(?!(claude|agents|codex|github|cursor|gemini|opencode)$).*|id_(rsa|dsa|ecdsa|ed25519).*|(credentials?|secrets?|auth)(\.(json|ya?ml|toml|txt|ini))?|settings(\.local)?\.json|.*\.(env|pem|key|p12|pfx|keystore|tfvars|tfstate))$/i;

/** Gives a function that adds to a skill the files that it refers to outside its folder. Each is read once. */
export function sharedReader(given: string): (skill: Skill) => Skill {
  const root = realPath(given) ?? resolve(given);
  const read = new Map<string, StoredFile>();
  let ignored: string[] | undefined;
  let isImported: ((path: string) => boolean) | undefined;

  function refusal(skill: Skill, path: string, real: string): string | null {
    const outer = skill.path.startsWith("../")
      ? "leads out of a skill that is outside the repository"
      : (linkRefusal(root, join(root, path)) ?? linkRefusal(root, real));
    if (outer) return outer;
    const paths = [path, relativePath(root, real)];
    const parts = paths.flatMap((each) => each.split("/"));
    const isOurs =
      parts.some((part) => part === CONFIG_FILE || /^heldout$/i.test(part)) ||
      OWN_FOLDERS.some((own) => isInside(realPath(join(root, own)) ?? join(root, own), real));
    if (isOurs || paths.some(isPrivate)) return "leads to files that an agent may not see";
    if (parts.some((part) => SECRET.test(part))) return "leads to files that may hold secrets";
    isImported ??= importedInto(root, [...namesIn(join(root, "suites")), ...namesIn(join(root, "heldout"))]);
    if (paths.some(isImported) || isBesideEvals(real)) return "leads to test cases";
    ignored ??= ignoredIn(root);
    const covers = (entry: string) => (each: string) => isInside(join(root, entry), join(root, each));
    const isIgnored = ignored.some((entry) => paths.some(covers(entry)) && !covers(entry)(skill.path));
    return isIgnored ? "leads to files that git ignores" : null;
  }

  return ({ shared: _shared, plugin: _plugin, ...skill }) => {
    const shared = new Map<string, StoredFile>();
    const findings: Finding[] = [];
    const seen = new Set<string>();
    let plugin: string | undefined;
    let bytes = 0;

    /** Adds a file, or a folder's files. Gives why it does not, where the author should know. */
    function add(path: string, real: string, into: [string, StoredFile][]): string | null {
      const why = refusal(skill, path, real);
      if (why) return why;
      const stats = statSync(real);
      if (stats.isDirectory()) {
        const names = seen.has(`${real}/`) ? [] : namesIn(real).filter((name) => !isJunk(name));
        seen.add(`${real}/`);
        for (const name of names) {
          const child = realPath(join(real, name));
          if (child && add(posix.join(path, name), child, into) === TOO_MUCH) return TOO_MUCH;
        }
      }
      if (!stats.isFile() || shared.has(path)) return null;
      if (shared.size + into.length >= MAX_FILES || bytes + stats.size > MAX_BYTES) return TOO_MUCH;
      const file = read.get(real) ?? storeBytes(readFileSync(real), (stats.mode & 0o100) !== 0);
      read.set(real, file);
      if (holdsCases(path, () => textOf(file))) return "leads to test cases";
      bytes += stats.size;
      into.push([path, file]);
      return null;
    }

    function follow(from: string, written: string, isOwn: boolean): [string, StoredFile][] {
      if (written.startsWith("$")) plugin ??= pluginOf(root, skill.path);
      const bases = written.startsWith("$") ? (plugin ? [plugin] : []) : [posix.dirname(from), skill.path];
      const paths = bases.map((base) => posix.join(base, written.replace(/^\$[^/]*/, "."), "."));
      const path = paths.find((each) => existsSync(join(root, each)));
      const real = path && realPath(join(root, path));
      const own = join(root, skill.path);
      // A path to a folder above the skill is a place to go to, and names no file.
      if (!path || !real || seen.has(path) || isInside(own, real) || isInside(real, own)) return [];
      seen.add(path);
      const found: [string, StoredFile][] = [];
      const before = bytes;
      let why: string | null;
      try {
        why = add(path, real, found);
      } catch (error) {
        if (!codeOf(error)) throw error;
        why = `cannot be read (${codeOf(error)})`;
      }
      if (!why) {
        for (const [each, file] of found) shared.set(each, file);
        return found;
      }
      bytes = before;
      const message = `The path ${written} ${why}, so the agent cannot read it.`;
      const fix = "Copy what the skill needs into its folder.";
      if (isOwn) findings.push({ level: "warning", code: "not-shared", message, file: from, fix });
      return [];
    }

    let files = Object.entries(skill.files).map(([path, file]) => [posix.join(skill.path, path), file] as const);
    for (let hop = 0; hop < HOPS; hop++) {
      files = files.flatMap(([path, file]) =>
        referencesIn(file, hop > 0).flatMap((written) => follow(path, written, hop === 0)),
      );
    }
    return {
      ...skill,
      ...(shared.size > 0 && { shared: Object.fromEntries([...shared].sort(([a], [b]) => byCodeUnit(a, b))) }),
      ...(plugin && { plugin }),
      findings: [...skill.findings, ...findings],
    };
  };
}

/** Other tools keep their cases and graders beside an eval.yaml. */
function isBesideEvals(real: string): boolean {
  const folders = [...real.matchAll(/[/\\](?:tasks|graders)(?![^/\\])/g)].map(({ index }) => real.slice(0, index));
  return folders.flatMap(namesIn).some((name) => /^eval\.ya?ml$/i.test(name));
}

function pluginOf(root: string, path: string): string | undefined {
  if (existsSync(join(root, path, ".claude-plugin"))) return path;
  return path === "." || path.startsWith("..") ? undefined : pluginOf(root, posix.dirname(path));
}

/** What git ignores is one person's own, and often secret. It would also bind evidence to one clone. */
function ignoredIn(root: string): string[] {
  const args = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
  const { stdout } = spawnSync("git", args, { cwd: root, encoding: "utf8", maxBuffer: 2 ** 28 });
  return (stdout ?? "").split("\0").filter(Boolean);
}
