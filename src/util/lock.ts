import { randomBytes } from "node:crypto";
import {
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFile,
  writeFileSync,
} from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { codeOf, RatchetError } from "./errors.js";
import { sha256, short } from "./hash.js";
import { scratchFolder } from "./layout.js";

/** A process on another machine cannot be asked, so a holder renews its file, and one that has not is taken for dead. */
const RENEW_MS = 20_000;
const EXPIRY_MS = 5 * 60_000;

/**
 * Takes a lock, or gives null if a live process holds it. The lock is a folder with one file, named for its holder.
 * A rename cannot replace a folder that holds a file, and only the dead holder's own file is ever removed,
 * so two processes cannot both take over from a crash. On one machine, nobody waits for a lock to expire.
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
    // Both times come from the file system's clock, which two machines share.
    const now = statSync(join(claim, holder)).mtimeMs;
    for (const other of holdersOf(lock)) if (!isAlive(lock, other, now)) leave(lock, other);
    renameSync(claim, lock);
    const renewal = setInterval(() => writeFile(join(lock, holder), ".", { flag: "r+" }, () => {}), RENEW_MS).unref();
    return () => {
      clearInterval(renewal);
      leave(lock, holder);
    };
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
    fix: `Try again when it has ended. A lock that another machine left expires in five minutes. If none is running, you can also delete .ratchet/locks/${encodeURIComponent(name)}.`,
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

function isAlive(lock: string, holder: string, now: number): boolean {
  const [pid, start, host] = holder.split("_");
  if (host && host !== short(sha256(hostname()))) {
    const renewed = statSync(join(lock, holder), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    return Math.abs(now - renewed) < EXPIRY_MS;
  }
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
