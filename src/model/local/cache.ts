import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, rename, rm, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";

const ABANDONED_MS = 24 * 60 * 60 * 1000;

export function cacheFolder(): string {
  const { RATCHET_CACHE, XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  if (RATCHET_CACHE) return resolve(RATCHET_CACHE);
  if (XDG_CACHE_HOME) return join(XDG_CACHE_HOME, "ratchet");
  if (process.platform === "win32" && LOCALAPPDATA) return join(LOCALAPPDATA, "ratchet");
  return join(homedir(), process.platform === "darwin" ? "Library/Caches" : ".cache", "ratchet");
}

/**
 * Makes `target` unless it exists. `make` works in a scratch folder and returns the path of its result, which is then
 * renamed into place. So whatever is in the cache is whole, and two processes need no lock.
 */
export async function cached(target: string, make: (scratch: string) => Promise<string>): Promise<string> {
  if (existsSync(target)) return target;
  const partial = join(cacheFolder(), "partial");
  await mkdir(partial, { recursive: true });
  await removeAbandoned(partial);
  const scratch = await mkdtemp(join(partial, "work-"));
  try {
    const made = await make(scratch);
    await mkdir(dirname(target), { recursive: true });
    await rename(made, target).catch((error: unknown) => {
      // Another process may have got there first.
      if (!existsSync(target)) throw error;
    });
    return target;
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/** A killed process leaves its scratch folder behind. */
async function removeAbandoned(partial: string): Promise<void> {
  for (const name of await readdir(partial)) {
    const path = join(partial, name);
    const found = await stat(path).catch(() => null);
    if (found && Date.now() - found.mtimeMs > ABANDONED_MS) await rm(path, { recursive: true, force: true });
  }
}
