import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";

/** What one sandboxed command may reach. */
export interface Confinement {
  /** The repository, which it must not see. */
  root: string | null;
  /** The trial's own folder, which holds the next three. */
  base: string;
  work: string;
  skills: string;
  scratch: string;
  network: boolean;
}

export interface ViewRule {
  path: string;
  visible: boolean;
}

/** The system's folders and node, less what is private. Outer paths come first, so a later rule overrides. */
export function viewOf(system: string[], root: string | null): ViewRule[] {
  const hidden = [...(root ? [root, ...gitFolders(root)] : []), homedir(), tmpdir()]
    .filter(existsSync)
    .map((path) => realpathSync(path));
  const node = realpathSync(process.execPath);
  const prefix = dirname(dirname(node));
  // `lib` holds npm and node's shared libraries, unless node was dropped straight into a private folder.
  const installed = basename(dirname(node)) === "bin" && !hidden.includes(prefix);
  const visible = [...system, node, ...(installed ? [join(prefix, "lib")] : [])].filter(existsSync);
  return [
    ...[...new Set(visible)].map((path) => ({ path, visible: true })),
    ...[...new Set(hidden)].map((path) => ({ path, visible: false })),
  ].sort((a, b) => a.path.length - b.path.length);
}

/** The checkout around `root`, and for a linked worktree or a submodule, the one that holds its git data. */
function gitFolders(root: string): string[] {
  const marker = join(root, ".git");
  if (!existsSync(marker)) return dirname(root) === root ? [] : gitFolders(dirname(root));
  if (!statSync(marker).isFile()) return [root, marker];
  const pointer = /^gitdir: *(.+)/.exec(readFileSync(marker, "utf8"))?.[1]?.trim() ?? ".";
  return [root, resolve(root, pointer).replace(/\/\.git\/.*|\/worktrees\/[^/]+$/, "")];
}
