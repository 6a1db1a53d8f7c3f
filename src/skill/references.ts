import { unescape as decodePercents } from "node:querystring";
import type { StoredFile } from "../util/files.js";

/** Up to a space, a quotation mark, or what starts an anchor, a pattern or a placeholder. */
const REST = String.raw`[^\s"'\`<>()[\]{}|*?#$,;:，。；：、（）「」]{0,300}`;
const UPWARDS = new RegExp(String.raw`(?<![\w.])\.\.[/\\]${REST}|\$\{?CLAUDE_PLUGIN_ROOT\}?"?/${REST}`, "g");
/** A name with spaces needs marks around it. */
const ENCLOSED = /(?<=[`"'<(])(?:\.\/)?\.\.\/[^\n`"'<>()#]{1,300}(?=[`"'>)#])/g;
const LINK = /(?<=\]\()(?![\w+.-]+:|\/)[^\s()#]{1,300}/g;

/** The paths in a file that may lead out of a skill's folder. With `links`, also its links to the files beside it. */
export function referencesIn({ encoding, content }: StoredFile, links: boolean): string[] {
  if (encoding !== "utf8" || !(links || /\.\.[/\\]|CLAUDE_PLUGIN_ROOT/.test(content))) return [];
  const written = [ENCLOSED, UPWARDS, ...(links ? [LINK] : [])].flatMap((pattern) => content.match(pattern) ?? []);
  const paths = written.map((path) =>
    decodePercents(path)
      .replaceAll("\\", "/")
      .replace(/(?<=[^./])[.!_/]+$/, ""),
  );
  return [...new Set(paths)].filter((path) => !path.includes("\0"));
}
