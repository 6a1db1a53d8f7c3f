import { createReadStream, readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { isJunk } from "../core/reach.js";
import { decode } from "../parse/decode.js";
import { RatchetError } from "../util/errors.js";
import { jsonOrNothing } from "../util/json.js";

const MAX_LINE_BYTES = 32 * 2 ** 20;

/** The file, or the JSONL files below the folder. Links in a folder are not followed, so nothing else is read. */
export function logFiles(directory: string, given: string): string[] {
  const path = resolve(directory, given);
  const stats = statSync(path, { throwIfNoEntry: false });
  const files = stats?.isDirectory() ? filesBelow(path) : stats?.isFile() ? [path] : [];
  if (files.length > 0) return files;
  throw new RatchetError("input", stats ? `${given} holds no .jsonl file.` : `There is no file ${given}.`, {
    fix: "Name a transcript or a log, or a folder of them.",
  });
}

function filesBelow(folder: string): string[] {
  const files = readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (isJunk(entry.name)) return [];
    return entry.isDirectory() ? filesBelow(path) : entry.isFile() && /\.(jsonl|ndjson)$/i.test(path) ? path : [];
  });
  return files.sort();
}

/** Each line's JSON, or undefined where it has none or is too long. Only one line is held at a time. */
export async function* jsonLines(file: string): AsyncGenerator<{ line: number; value: unknown }> {
  let parts: Buffer[] = [];
  let size = 0;
  let line = 0;
  const add = (bytes: Buffer): void => {
    size += bytes.length;
    if (size <= MAX_LINE_BYTES) parts.push(bytes);
  };
  function* take(): Generator<{ line: number; value: unknown }> {
    const text = size > MAX_LINE_BYTES ? null : decode(Buffer.concat(parts));
    [parts, size] = [[], 0];
    line++;
    if (text?.trim() !== "") yield { line, value: text === null ? undefined : jsonOrNothing(text) };
  }
  for await (const chunk of createReadStream(file) as AsyncIterable<Buffer>) {
    let start = 0;
    for (let end = chunk.indexOf(10); end >= 0; end = chunk.indexOf(10, start)) {
      add(chunk.subarray(start, end));
      yield* take();
      start = end + 1;
    }
    add(chunk.subarray(start));
  }
  yield* take();
}
