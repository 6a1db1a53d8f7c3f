import { mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { z } from "zod";
import { Transcript } from "../core/agent.js";
import { Grade } from "../core/grade.js";
import { codeOf } from "../util/errors.js";
import { writeAtomic } from "../util/files.js";
import { sha256 } from "../util/hash.js";
import { LEDGER, SCRATCH, scratchFolder } from "../util/layout.js";
import { CaseStamp } from "./case-stamp.js";
import { listFiles } from "./record-file.js";

export const CITED = `${LEDGER}/transcripts`;

export const GradedTranscript = z.object({ transcript: Transcript, grade: Grade, stamp: CaseStamp });
export type GradedTranscript = z.infer<typeof GradedTranscript>;

const hashOfText = (text: string | Buffer): string => sha256(text).slice(0, 32);
const loosePath = (root: string, hash: string): string =>
  join(root, SCRATCH, "transcripts", hash.slice(0, 2), `${hash}.json.gz`);

/** Compressors differ between machines, so each run has its own folder and two clones never write one path. */
export function citedPath(run: string, hash: string): string {
  return `${CITED}/${run}/${hash}.json.gz`;
}

/** Gives a function that keeps a transcript in the ignored store, once, and gives its hash. */
export function transcriptSaver(root: string): (graded: GradedTranscript) => string {
  const saved = new Set<string>();
  const folders = new Set<string>();
  scratchFolder(root);
  return (graded) => {
    const text = JSON.stringify(graded);
    const hash = hashOfText(text);
    if (saved.has(hash)) return hash;
    const path = loosePath(root, hash);
    if (!folders.has(dirname(path))) mkdirSync(dirname(path), { recursive: true });
    folders.add(dirname(path));
    const bytes = gzipSync(text, { memLevel: 5, chunkSize: 2048 });
    try {
      // No fsync and no rename: they would cost more than the trial, and a damaged copy is found by its hash.
      writeFileSync(path, bytes, { flag: "wx" });
    } catch (error) {
      if (codeOf(error) !== "EEXIST") throw error;
      if (!readTranscript(path, hash)) writeAtomic(path, bytes);
    }
    saved.add(hash);
    return hash;
  };
}

/** Null when the transcript is not on this machine. `run` also finds the committed copy. */
export function loadTranscript(root: string, hash: string, run?: string): GradedTranscript | null {
  if (!/^[0-9a-f]{32}$/.test(hash)) return null;
  return (
    (run ? readTranscript(join(root, citedPath(run, hash)), hash) : null) ?? readTranscript(loosePath(root, hash), hash)
  );
}

export function readTranscript(path: string, hash: string): GradedTranscript | null {
  try {
    const text = gunzipSync(readFileSync(path));
    return hashOfText(text) === hash ? GradedTranscript.parse(JSON.parse(text.toString())) : null;
  } catch {
    return null;
  }
}

/** Copies transcripts into the ledger, where they get committed. One that is no longer here is passed over. */
export function citeTranscripts(root: string, run: string, hashes: Iterable<string>): void {
  for (const hash of hashes) {
    const cited = join(root, citedPath(run, hash));
    const loose = loosePath(root, hash);
    if (!readTranscript(cited, hash) && readTranscript(loose, hash)) writeAtomic(cited, readFileSync(loose));
  }
}

/** Deletes the ignored transcripts that `keep` turns down. Cited copies are in the ledger, and stay. */
export function dropTranscripts(
  root: string,
  keep: (hash: string, written: number) => boolean,
): { count: number; bytes: number } {
  const dropped = { count: 0, bytes: 0 };
  for (const file of listFiles(root, `${SCRATCH}/transcripts`).flatMap((folder) => listFiles(root, folder))) {
    const { size, mtimeMs } = statSync(join(root, file));
    if (keep(basename(file, ".json.gz"), mtimeMs)) continue;
    rmSync(join(root, file));
    dropped.count++;
    dropped.bytes += size;
  }
  return dropped;
}
