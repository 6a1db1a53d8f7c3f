import { existsSync } from "node:fs";
import { join } from "node:path";
import { Envelope, type WholeRecord } from "../core/record.js";
import { writeAtomic } from "../util/files.js";
import { blobsOf, entriesOf, git, literal, writtenFiles } from "../util/git.js";
import { sha256 } from "../util/hash.js";
import { jsonOrNothing } from "../util/json.js";
import { LEDGER } from "../util/layout.js";
import { RECORDS } from "./record-file.js";
import { FILES, saveFile } from "./stored-files.js";
import { recordKey } from "./verify.js";

/** Every version of these paths that git still has, newest first. The reflog keeps what a reset or a rebase dropped. */
const everWritten = (root: string, paths: string[]): Promise<[string, string][]> =>
  writtenFiles(root, ["log", "--all", "--reflog", "--full-history", "--format=", "--", ...paths.map(literal)]);

/** The ledger's files that git has and the disk does not. */
export async function deletedByHand(root: string): Promise<string[]> {
  return entriesOf(await git(root, ["ls-files", "-z", "--deleted", "--", LEDGER]));
}

/** Brings back those of these files that git has ever held and the disk does not. */
export async function restoreFiles(root: string, files: string[]): Promise<string[]> {
  const wanted = new Set(files.filter((file) => !existsSync(join(root, file))));
  if (wanted.size === 0) return [];
  return writeObjects(
    root,
    new Map((await everWritten(root, [LEDGER])).filter(([file]) => wanted.has(file)).reverse()),
  );
}

export async function writeObjects(root: string, objects: Map<string, string>): Promise<string[]> {
  const blobs = await blobsOf(root, [...objects.values()]);
  for (const [index, file] of [...objects.keys()].entries()) writeAtomic(join(root, file), blobs[index] as Buffer);
  return [...objects.keys()];
}

/** A stored file is named by its bytes, so any copy will do, also the one in a skill's own history. */
export async function restoreStored(root: string, missing: string[], skills: { path: string }[]): Promise<string[]> {
  const wanted = new Set(missing.filter((file) => file.startsWith(FILES)));
  if (wanted.size === 0) return [];
  const folders = skills.map(({ path }) => path).filter((path) => !path.startsWith("../"));
  const objects = new Set((await everWritten(root, [FILES, ...folders])).map(([, object]) => object));
  return (await blobsOf(root, [...objects]))
    .filter((bytes) => wanted.has(`${FILES}/${sha256(bytes)}`))
    .map((bytes) => `${FILES}/${saveFile(root, bytes)}`);
}

/** Of these missing records and the missing ones before them, those that git has, by file. They are not yet verified. */
export async function lostRecords(root: string, keys: string[]): Promise<Map<string, WholeRecord>> {
  const absent = new Map((await everWritten(root, [RECORDS])).filter(([file]) => !existsSync(join(root, file))));
  const blobs = await blobsOf(root, [...absent.values()]);
  const byKey = new Map([...absent.keys()].map((file, index) => [recordKey(file), { file, bytes: blobs[index] }]));
  const lost = new Map<string, WholeRecord>();
  const wanted = new Set(keys);
  for (const key of wanted) {
    const { file = "", bytes = "" } = byKey.get(key) ?? {};
    const record = jsonOrNothing(bytes.toString()) as WholeRecord;
    if (!Envelope.safeParse(record).success) continue;
    lost.set(file, record);
    for (const parent of record.parents) wanted.add(parent.slice(0, 12));
  }
  return lost;
}
