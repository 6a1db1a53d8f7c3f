import { posix } from "node:path";
import picomatch from "picomatch";
import { isRecord } from "../parse/document.js";
import { isTestFile, SKILL_NAME } from "./markers.js";

const INSTRUCTING = [
  "**/{AGENTS,AGENTS.override,CLAUDE,CLAUDE.local,GEMINI}.md",
  "**/{justfile,Justfile,.justfile,*.just,.cursorrules,.windsurfrules,.clinerules}",
  "**/*.{prompt,prompt.md,prompt.yml,prompt.yaml}",
  "**/prompts/**",
  "**/{commands,command,agents,workflows}/**/*.{md,toml,txt,yml,yaml}",
  "**/.{claude,cursor,windsurf,agents}/rules/**",
  ".github/{copilot-instructions.md,instructions/**}",
  ".gitlab-ci.yml",
];
const ONLY_DESCRIBING = [
  "**/{doc,docs,example,examples,test,tests,__tests__,fixtures,testdata,node_modules,vendor}/**",
  "**/{README,CHANGELOG}*",
];

/** Whether a file instructs an agent, by the config's patterns or the usual ones. `!` leaves files out. */
export function instructsBy(patterns: string[] | undefined): (path: string) => boolean {
  const plain = (pattern: string): string => pattern.replace(/^!?(\.?\/)?/, "").replace(/\/$/, "/**");
  const wanted = patterns?.filter((pattern) => !pattern.startsWith("!")).map(plain) ?? INSTRUCTING;
  const ignore = patterns?.filter((pattern) => pattern.startsWith("!")).map(plain) ?? ONLY_DESCRIBING;
  const matches = picomatch(wanted.filter(Boolean), { dot: true, ignore: ignore.filter(Boolean) });
  return (path) => matches(path) && (patterns !== undefined || !isTestFile(path));
}

/** A skill's name, or the paths that a mention of a SKILL.md could mean. */
export type Reference = { line: number; written: string } & ({ name: string } | { paths: string[] });

const URI = new RegExp(String.raw`ratchet://skill/(${SKILL_NAME})(?![\p{L}\p{N}._-]*[<{$*])`, "gu");

export function referencesIn(file: string, text: string): Reference[] {
  return instructionsOf(file, text)
    .split("\n")
    .flatMap((content, index) => {
      if (!/ratchet:\/\/|skill\.md/i.test(content)) return [];
      const line = index + 1;
      const byName = [...content.matchAll(URI)].map(([written, name = ""]) => ({ line, written, name }));
      const byPath = content.split(/[\s"'`()[\],;=|]+/).flatMap((word) => {
        const written = pathIn(word);
        const paths = written ? [posix.join(posix.dirname(file), written), posix.join(".", written)] : [];
        return written ? [{ line, written, paths }] : [];
      });
      return [...byName, ...byPath];
    });
}

/** The paths, from the repository's root, whose skills a plugin manifest installs. `named`: it must exist. */
export function installedBy(file: string, manifest: unknown): { path: string; named: boolean }[] {
  const home = posix.dirname(file).replace(/(^|\/)\.[\w-]+-plugin$/, "") || ".";
  const from = (base: string, plugin: unknown): { path: string; named: boolean }[] => {
    const named = [isRecord(plugin) ? plugin.skills : []].flat().filter((path) => typeof path === "string");
    return named.map((path) => ({ path: posix.join(base, path, "."), named: true }));
  };
  const usual = (base: string) => ({ path: posix.join(base, "skills"), named: false });
  if (!file.endsWith("marketplace.json")) return [usual(home), ...from(home, manifest)];
  if (!isRecord(manifest) || !Array.isArray(manifest.plugins)) return [];
  const { pluginRoot } = isRecord(manifest.metadata) ? manifest.metadata : { pluginRoot: "" };
  return manifest.plugins.filter(isRecord).flatMap((plugin) => {
    if (typeof plugin.source !== "string") return [];
    const prefix = typeof pluginRoot === "string" && !plugin.source.startsWith(".") ? pluginRoot : "";
    const base = posix.join(home, prefix, plugin.source);
    return plugin.skills ? from(base, plugin) : [usual(base)];
  });
}

export function isManifest(path: string): boolean {
  return /(^|\/)(\.(claude|codex|cursor)-plugin\/(plugin|marketplace)|gemini-extension)\.json$/.test(path);
}

/** Blanks what instructs nobody, and keeps the line numbers: comments, and the triggers of a workflow. */
function instructionsOf(file: string, text: string): string {
  const blank = (part: string): string => part.replace(/[^\n]+/g, "");
  if (/\.(md|mdc)$/i.test(file)) return text.replace(/<!--[\s\S]*?(-->|$)/g, blank);
  if (!/\.(ya?ml|just)$|justfile$/i.test(file)) return text;
  return text.replace(/^[ \t]*#.*|^["']?on["']?:.*(\n([ \t].*)?)*/gm, blank);
}

function pathIn(word: string): string | null {
  const end = word.search(/(?<=\/)skill\.md(?![\w-]|\.\w)/i);
  if (end < 0) return null;
  const path = word
    .slice(0, end + "SKILL.md".length)
    .replace(/^[*<@!]+(?!\/)|^\w+:(?!\/)/, "")
    .replace(/^(\$\w+|\$?\{*[\w.]*\}+)\//, "");
  // An address, the home folder, a pattern or a placeholder names no file of this repository.
  return /:\/\/|^~|[*?<>{}$]|\.\.\./.test(path) ? null : path;
}
