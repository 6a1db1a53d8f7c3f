import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const LEDGER = "ledger";
export const CANDIDATES = "candidates";
export const SCRATCH = ".ratchet";

/** A folder under `.ratchet/`, which ignores itself, so that no command depends on `init`. */
export function scratchFolder(root: string, ...parts: string[]): string {
  const folder = join(root, SCRATCH, ...parts);
  mkdirSync(folder, { recursive: true });
  const ignore = join(root, SCRATCH, ".gitignore");
  if (!existsSync(ignore)) writeFileSync(ignore, "*\n");
  return folder;
}

/** Where Ratchet itself is installed, with its examples and schemas. */
export function packageRoot(): string {
  let folder = dirname(fileURLToPath(import.meta.url));
  while (!existsSync(join(folder, "package.json")) && dirname(folder) !== folder) folder = dirname(folder);
  return folder;
}
