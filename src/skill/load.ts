import { statSync } from "node:fs";
import { join, posix, relative, resolve } from "node:path";
import { CONFIG_FILE } from "../core/config.js";
import type { Finding } from "../core/finding.js";
import { realPath } from "../core/reach.js";
import { namesOf, type Skill } from "../core/skill.js";
import { textOf } from "../parse/decode.js";
import { RatchetError } from "../util/errors.js";
import { type Files, hashFiles, isInside, relativePath } from "../util/files.js";
import { readFrontMatter } from "./front-matter.js";
import { lint, scalarText } from "./lint.js";
import { linkRefusal, readFolder } from "./read-folder.js";
import { sharedReader } from "./shared.js";
import { ENTRY, entryAmong, IMPORTABLE, importedInto, visibleFiles } from "./visible.js";

/** The skill that these files make. It never throws: what is wrong with the skill goes into its findings. */
export function skillFromFiles(path: string, all: Files): Skill {
  const files = visibleFiles(all, path === "." || CONFIG_FILE in all);
  const entry = entryAmong(Object.keys(files)) ?? ENTRY;
  const file = posix.join(path, entry);
  const stored = files[entry];
  const text = stored ? textOf(stored) : "";
  const folder = path === "." ? null : posix.basename(path);
  const front = readFrontMatter(text, file);
  const description = scalarText(front.fields.description);
  const written = scalarText(front.fields.name);

  const findings: Finding[] = [];
  const unusable = (code: string, message: string, fix: string) =>
    findings.push({ level: "error", code, message, file, fix });
  if (!stored) unusable("no-entry", `The folder has no ${ENTRY} that can be read.`, `Add a ${ENTRY}.`);
  else if (text.includes("\0")) unusable("not-text", "The file is not text.", "Save it as UTF-8.");
  else if (!front.body.trim() && !description) unusable("empty", "The skill is empty.", "Write its instructions.");
  const valid = findings.length === 0;

  if (valid) {
    const warn = (code: string, message: string, fix: string) =>
      findings.push({ level: "warning", code, message, file, fix });
    findings.push(...front.findings, ...(front.present ? lint(front, folder, file) : []));
    if (entry !== ENTRY) warn("entry-case", `Some agents look only for ${ENTRY}.`, `Rename the file to ${ENTRY}.`);
    if (stored?.encoding !== "utf8") warn("not-utf8", "Most agents read only UTF-8.", "Save the file as UTF-8.");
    if (!front.body.trim()) warn("no-body", "Nothing follows the front matter.", "Write the skill's instructions.");
  }
  return {
    name: isUsableName(written) ? written : nameFrom(folder ?? written),
    path,
    entry,
    description,
    body: front.body,
    frontMatter: front.fields,
    files,
    version: hashFiles(files),
    valid,
    findings,
  };
}

/** Another version of a skill, in the same place and with the same shared files. */
export function withFiles(skill: Skill, files: Files): Skill {
  return { ...skill, ...skillFromFiles(skill.path, files) };
}

/** As `withFiles`, for a version that a person wrote: it may refer to other shared files, or hold imported cases. */
export function versionFrom(root: string, skill: Skill, files: Files): Skill {
  return sharedReader(root)(withoutImported(root, withFiles(skill, files)));
}

/** A file that cases were imported from holds their answers, whatever its shape. */
export function withoutImported(root: string, skill: Skill): Skill {
  const data = Object.keys(skill.files).filter((path) => IMPORTABLE.test(path));
  const imported = data.length > 0 ? importedInto(root, namesOf(skill)) : null;
  const sources = imported ? data.filter(imported) : [];
  if (sources.length === 0) return skill;
  return withFiles(skill, Object.fromEntries(Object.entries(skill.files).filter(([path]) => !sources.includes(path))));
}

/** Reads the skill in a folder, which may be outside the repository. Only a missing folder is thrown. */
export function readSkill(root: string, path: string): Skill {
  const realRoot = realPath(root) ?? resolve(root);
  const given = resolve(root, path);
  const asked = isInside(root, given) ? join(realRoot, relative(root, given)) : given;
  const folder = realPath(asked);
  if (!folder || !statSync(folder).isDirectory()) {
    throw new RatchetError("input", `There is no folder ${path}.`, { fix: `Name a folder that holds a ${ENTRY}.` });
  }
  const why = folder !== asked && isInside(realRoot, asked) ? linkRefusal(realRoot, folder) : null;
  const shown = relativePath(realRoot, why ? asked : folder);
  if (why) {
    const message = `The skill is behind a link that ${why}, so it is not read.`;
    const finding: Finding = { level: "error", code: "link-refused", message, file: shown, fix: "Copy it in." };
    return { ...skillFromFiles(shown, {}), findings: [finding] };
  }
  const { files, findings } = readFolder(realRoot, folder, shown);
  const skill = withoutImported(realRoot, skillFromFiles(shown, files));
  const fatal = findings.some(({ level }) => level === "error");
  return { ...skill, findings: fatal ? findings : [...skill.findings, ...findings] };
}

/** A name becomes a folder under suites/ and a part of a branch's name. */
function isUsableName(name: string): boolean {
  return (
    /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}._-]*$/u.test(name) &&
    !/\.\.|\.$|\.lock$/.test(name) &&
    Buffer.byteLength(name) <= 200
  );
}

function nameFrom(text: string): string {
  if (isUsableName(text)) return text;
  const words = text.match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu) ?? ["skill"];
  return [...words.join("-").toLowerCase()].slice(0, 50).join("");
}
