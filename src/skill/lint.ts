import type { Finding } from "../core/finding.js";
import { isRecord } from "../parse/document.js";
import type { FrontMatter } from "./front-matter.js";

const SPEC_NAME = /^[\p{Ll}\p{Lo}\p{Lm}\p{N}]+(-[\p{Ll}\p{Lo}\p{Lm}\p{N}]+)*$/u;
const CLAIMS = ["tested", "verified", "proven"];

/** Where the front matter breaks the Agent Skills specification. Extra keys are common and are let be. */
export function lint({ fields, lineOf }: FrontMatter, folder: string | null, file: string): Finding[] {
  const findings: Finding[] = [];
  const warn = (key: string, code: string, message: string, fix: string) =>
    findings.push({ level: "warning", code, message, file, line: lineOf(key), fix });
  const limit = (key: string, most: number) => {
    const value = fields[key];
    const length = typeof value === "string" ? [...value.trim()].length : 0;
    if (length <= most) return;
    warn(
      key,
      `${key}-too-long`,
      `\`${key}\` has ${length} characters; the specification allows ${most}.`,
      "Shorten it.",
    );
  };

  const name = scalarText(fields.name);
  if (!name) warn("name", "no-name", "The front matter has no name.", `Add \`name: ${folder ?? "a-name"}\`.`);
  else if (!SPEC_NAME.test(name)) {
    warn(
      "name",
      "name-format",
      `The name "${name}" breaks the specification.`,
      "Use lower case, digits and single hyphens.",
    );
  }
  if (name && folder !== null && name.normalize() !== folder.normalize()) {
    warn("name", "name-mismatch", `The name "${name}" differs from the folder "${folder}".`, "Rename one of them.");
  }
  if (!scalarText(fields.description)) {
    const message = "There is no description, so an agent cannot tell when to load the skill.";
    warn("description", "no-description", message, "Add a `description`, as text.");
  }
  limit("name", 64);
  limit("description", 1024);
  limit("compatibility", 500);

  const { metadata } = fields;
  if (metadata != null && !(isRecord(metadata) && Object.values(metadata).every((item) => typeof item === "string"))) {
    warn(
      "metadata",
      "metadata-format",
      "The specification allows only text values in `metadata`.",
      "Put them in quotes.",
    );
  }
  for (const claim of CLAIMS) {
    const key = claim in fields ? claim : isRecord(metadata) && claim in metadata ? "metadata" : null;
    if (key) warn(key, "claim-ignored", `\`${claim}\` is ignored: standing comes from the ledger.`, "Remove the key.");
  }
  return findings;
}

export function scalarText(value: unknown): string {
  return value === undefined || typeof value === "object" ? "" : String(value).trim();
}
