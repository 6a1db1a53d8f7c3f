import { randomBytes } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, renameSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { codeOf, RatchetError } from "./errors.js";
import { sha256, short } from "./hash.js";
import { scratchFolder } from "./layout.js";

/**
 * Takes a lock, or gives null if a live process holds it. The lock is a folder with one file, named for its holder.
 * A rename cannot replace a folder that holds a file, and only the dead holder's own file is ever removed,
 * so two processes cannot both take over from a crash. Nobody has to wait for a lock to expire.
 */
export function tryLock(root: string, name: string): (() => void) | null {
  const lock = join(scratchFolder(root, "locks"), encodeURIComponent(name));
  const holder = [process.pid, startOf(process.pid), short(sha256(hostname())), randomBytes(4).toString("hex")].join(
    "_",
  );
  const claim = `${lock}.${holder}`;
  mkdirSync(claim);
  try {
    writeFileSync(join(claim, holder), "");
    for (const other of holdersOf(lock)) if (!isAlive(other)) leave(lock, other);
    renameSync(claim, lock);
    return () => leave(lock, holder);
  } catch (error) {
    rmSync(claim, { recursive: true, force: true });
    if (["ENOTEMPTY", "EEXIST", "EPERM"].includes(codeOf(error) ?? "")) return null;
    throw error;
  }
}

/** `busy` says what the other process is doing, such as "sweeping". */
export function takeLock(root: string, name: string, busy: string): () => void {
  const release = tryLock(root, name);
  if (release) return release;
  throw new RatchetError("incomplete", `Another Ratchet process is ${busy} in this repository.`, {
    fix: `Try again when it has ended. If none is running, delete .ratchet/locks/${encodeURIComponent(name)}.`,
  });
}

export async function withLock<T>(root: string, name: string, busy: string, work: () => Promise<T>): Promise<T> {
  const release = takeLock(root, name, busy);
  try {
    return await work();
  } finally {
    release();
  }
}

function holdersOf(lock: string): string[] {
  try {
    return readdirSync(lock);
  } catch {
    return [];
  }
}

function leave(lock: string, holder: string): void {
  rmSync(join(lock, holder), { force: true });
  try {
    rmdirSync(lock);
  } catch {
    // Another process has already taken it.
  }
}

function isAlive(holder: string): boolean {
  const [pid, start, host] = holder.split("_");
  // A process on another machine cannot be asked.
  if (host && host !== short(sha256(hostname()))) return true;
  try {
    process.kill(Number(pid), 0);
  } catch (error) {
    if (codeOf(error) !== "EPERM") return false;
  }
  return start === startOf(Number(pid));
}

/** When the process started, where the system says: it tells a holder from a later process with the same id. */
function startOf(pid: number): string {
  try {
    const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1)?.split(" ") ?? [];
    return fields[0] === "Z" ? "ended" : (fields[19] ?? "0");
  } catch {
    return "0";
  }
}
