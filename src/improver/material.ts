import { textOf } from "../parse/decode.js";
import type { Files } from "../util/files.js";
import { sha256 } from "../util/hash.js";

/** The files that are text, by path. */
export function textsOf(files: Files): Record<string, string> {
  return Object.fromEntries(
    Object.entries(files).flatMap(([path, file]) => {
      const text = textOf(file);
      return text.includes("\0") ? [] : [[path, text]];
    }),
  );
}

/** The tag is made from the text's hash, so the text cannot close it. */
export function asData(text: string): string {
  const tag = `data-${sha256(text).slice(0, 8)}`;
  return `<${tag}>\n${text}\n</${tag}>`;
}
