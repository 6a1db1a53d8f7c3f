import { existsSync, statSync } from "node:fs";
import { basename, dirname, join, posix, resolve } from "node:path";
import type { Finding } from "../core/finding.js";
import { namesIn, realPath } from "../core/reach.js";
import type { Skill } from "../core/skill.js";
import { isRecord, readText } from "../parse/document.js";
import { parseJson } from "../parse/parse-json.js";
import { validate } from "../parse/validate.js";
import { locate } from "../project/project.js";
import { readSkill } from "../skill/load.js";
import { isPassing, RECEIPT_FORMAT, Receipt, receiptFaults } from "../standing/receipt.js";
import { RatchetError } from "../util/errors.js";
import { isInside, relativePath, writeAtomic } from "../util/files.js";
import { listed } from "../util/text.js";
import { fileHashes } from "./issue-receipt.js";
import { textAt } from "./tree.js";

export function saveReceipt(root: string, skill: Skill, receipt: Receipt, directory: string, file: string): void {
  const path = resolve(realPath(directory) ?? directory, file);
  const refuse = (problem: string): RatchetError =>
    new RatchetError("input", problem, { file, fix: "Choose another --out." });
  if (isInside(join(root, skill.path), path)) throw refuse("A receipt inside the skill would change its version.");
  if (existsSync(path) && !/"type": ?"receipt"/.test(textAt(dirname(path), basename(path)) ?? "")) {
    throw refuse("This exists and is not a receipt.");
  }
  writeAtomic(path, `${JSON.stringify(receipt, null, 2)}\n`);
}

/** Checks a receipt against a skill's folder. It needs no repository, and runs nothing that either holds. */
export async function checkReceipt(
  directory: string,
  file: string,
  folder: string,
): Promise<{ receipt: Receipt; findings: Finding[] }> {
  const refuse = (problem: string, fix: string) => new RatchetError("input", problem, { file, fix });
  if (statSync(resolve(directory, file), { throwIfNoEntry: false })?.isDirectory()) {
    throw refuse("This is a folder.", "Name the receipt first, and then the skill's folder.");
  }
  const document = parseJson(readText(directory, file), file);
  const raw = document.value;
  if (!isRecord(raw) || raw.type !== "receipt") {
    throw refuse("This is not a receipt.", "`ratchet receipt <skill> --out <file>` writes one.");
  }
  if (Number(raw.format) > RECEIPT_FORMAT) {
    throw refuse(`This receipt has format ${raw.format}, from a later release.`, "Upgrade Ratchet.");
  }
  const receipt = validate(Receipt, document);

  const real = realPath(resolve(directory, folder));
  if (!real || !statSync(real).isDirectory()) throw new RatchetError("input", `There is no folder ${folder}.`);
  // In a repository, a skill's links may lead to the files around it.
  const root = await locate(real).then(
    (place) => place.root,
    () => dirname(real),
  );
  const skill = readSkill(root, real);
  if (!skill.valid && !(skill.entry in skill.files)) {
    throw new RatchetError("input", `${folder}: ${skill.findings[0]?.message}`, {
      fix: "Name the skill's folder after the receipt.",
    });
  }
  const own = relativePath(real, realPath(resolve(directory, file)) ?? file);
  const { [own]: _receipt, ...hashes } = fileHashes(skill);
  const findings = receiptFaults(receipt, raw, hashes);

  const uncovered = uncoveredIn(real, "", [own, ...Object.keys(hashes)]);
  if (uncovered.length > 0) {
    const message = `No version covers ${listed(uncovered)}, so the receipt says nothing of that.`;
    findings.push({
      level: "warning",
      code: "not-covered",
      message,
      fix: "Read it, or leave it out when you install.",
    });
  }
  if (!isPassing(receipt.tested)) {
    findings.push({
      level: "warning",
      code: "no-pass",
      message: `The receipt gives the skill's tests as ${receipt.tested}.`,
    });
  }
  return { receipt, findings };
}

/** What a folder holds besides the files that make the version: eval files, nested skills, refused links. */
function uncoveredIn(folder: string, prefix: string, covered: string[]): string[] {
  return namesIn(join(folder, prefix)).flatMap((name) => {
    const path = posix.join(prefix, name);
    if (name === ".git" || covered.includes(path)) return [];
    return covered.some((file) => file.startsWith(`${path}/`)) ? uncoveredIn(folder, path, covered) : [path];
  });
}
