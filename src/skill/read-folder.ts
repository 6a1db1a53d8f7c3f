import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import type { Finding } from "../core/finding.js";
import { isEvalFile, OWN_FOLDERS, realPath, topFolder } from "../core/reach.js";
import { decode } from "../parse/decode.js";
import { codeOf } from "../util/errors.js";
import { type Files, isInside, relativePath, type StoredFile, storeBytes } from "../util/files.js";
import { entryIn, isLeftOut, isPrivate, startsNestedSkill } from "./visible.js";

const MAX_BYTES = 64 * 2 ** 20;
const MAX_ENTRIES = 10_000;

/** Why a link to this real path is not followed, or null where it may be. */
export function linkRefusal(root: string, target: string): string | null {
  const top = topFolder(root, target);
  if (top === null) return "leads out of the repository";
  return OWN_FOLDERS.includes(top) || top === ".git" ? `leads into ${top}/` : null;
}

/** A skill's files from disk. `root` and `folder` are real paths. Past the limits it gives no files and an error. */
export function readFolder(root: string, folder: string, shown: string): { files: Files; findings: Finding[] } {
  const files: [string, StoredFile][] = [];
  const findings: Finding[] = [];
  let bytes = 0;
  let entries = 0;
  const tooLarge = () => bytes > MAX_BYTES || entries > MAX_ENTRIES;
  const skip = (path: string, code: string, message: string, fix: string) =>
    findings.push({ level: "warning", code, message, file: posix.join(shown, path), fix });

  function refusal(target: string | null, above: string[]): string | null {
    if (!target) return "leads nowhere";
    if (above.some((parent) => isInside(target, parent))) return "leads to a folder that holds it";
    const own = folder !== root && isInside(folder, target);
    const outer = own ? null : linkRefusal(root, target);
    const hidden = isPrivate(relativePath(own ? folder : root, target));
    return outer ?? (hidden ? "leads to files that an agent may not see" : null);
  }

  function visit(real: string, path: string, above: string[]): void {
    try {
      const stats = statSync(real);
      if (stats.isDirectory()) walk(real, path, [...above, real]);
      if (!stats.isFile()) return;
      bytes += stats.size;
      if (!tooLarge()) files.push([path, storeBytes(readFileSync(real), (stats.mode & 0o100) !== 0)]);
    } catch (error) {
      if (!codeOf(error)) throw error;
      skip(path, "unreadable", `This cannot be read (${codeOf(error)}), so it is left out.`, "Check its permissions.");
    }
  }

  function walk(real: string, prefix: string, above: string[]): void {
    const children = readdirSync(real, { withFileTypes: true });
    const entry = entryIn(children);
    if (prefix && entry && startsNestedSkill(entry, () => decode(readFileSync(join(real, entry))))) return;
    for (const child of children) {
      const path = prefix ? `${prefix}/${child.name}` : child.name;
      // An eval file is named, but not read: its neighbours are judged by it.
      if (isEvalFile(child.name)) files.push([path, { encoding: "utf8", content: "" }]);
      if (isLeftOut(path, folder === root)) continue;
      entries++;
      if (tooLarge()) return;
      const target = child.isSymbolicLink() ? realPath(join(real, child.name)) : join(real, child.name);
      const why = child.isSymbolicLink() ? refusal(target, above) : null;
      if (why) skip(path, "link-refused", `This link ${why}, so it is left out.`, "Copy what the skill needs into it.");
      else visit(target as string, path, above);
    }
  }

  visit(folder, "", []);
  if (!tooLarge()) return { files: Object.fromEntries(files), findings };
  const message = "The skill holds more than 64 MB or 10,000 files.";
  const fix = "Move what the agent does not need out of its folder.";
  return { files: {}, findings: [{ level: "error", code: "too-large", message, file: shown, fix }] };
}
