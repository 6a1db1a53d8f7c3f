import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, posix } from "node:path";
import type { CommandResult, Workspace } from "../core/agent.js";
import { RatchetError } from "../util/errors.js";
import { bytesOf, type Files, isInside, type StoredFile, writeFiles } from "../util/files.js";
import { byCodeUnit } from "../util/hash.js";
import { cutMiddle } from "../util/text.js";
import { bubblewrapPrefix } from "./bubblewrap.js";
import { cleanEnvironment } from "./environment.js";
import { runProcess } from "./process.js";
import type { Sandbox, SandboxSource } from "./sandbox.js";
import { seatbeltPrefix } from "./seatbelt.js";
import { installSkills, placeOf, SKILLS_FOLDER } from "./skill-folders.js";
import type { Confinement } from "./view.js";

export interface WorkspaceRequest {
  /** The repository, which commands must not see. Null where there is none to hide. */
  root: string | null;
  files: Files;
  sandbox: SandboxSource;
  network: boolean;
}

const MAX_OUTPUT_CHARS = 20_000;
/** Linux takes no longer argument than 128 KiB. */
const MAX_COMMAND_BYTES = 120_000;
const PREFIXES = { bubblewrap: bubblewrapPrefix, seatbelt: seatbeltPrefix, none: () => [] };

export async function sandboxOf(source: SandboxSource): Promise<Sandbox> {
  return typeof source === "function" ? source() : source;
}

export function openWorkspace({ root, files, sandbox, network }: WorkspaceRequest): Workspace {
  let made: Confinement | undefined;

  function open(): Confinement {
    if (made) return made;
    const base = mkdtempSync(join(temporaryFolder(root), "ratchet-trial-"));
    const work = join(base, "work");
    made = { root, base, work, skills: join(work, SKILLS_FOLDER), scratch: join(base, "scratch"), network };
    mkdirSync(work);
    writeFiles(work, files);
    return made;
  }

  return {
    path: () => open().work,
    install(skills) {
      const folder = open().skills;
      installSkills(folder, skills);
      return Object.fromEntries(skills.map((skill) => [skill.name, join(folder, placeOf(skill))]));
    },
    changed: () => (made ? changedPaths(made.work, files) : []),
    run: async (command, signal) => runShell(command, await sandboxOf(sandbox), open(), signal),
    remove() {
      if (made) removeFolder(made.base);
      made = undefined;
    },
  };
}

/** Takes a trial's temporary paths out of a text, so that equal runs give equal transcripts. */
export function withoutTemporaryPaths(text: string, work: string): string {
  return text.replaceAll(work, ".").replaceAll(dirname(work), "..");
}

function temporaryFolder(root: string | null): string {
  const folders = [tmpdir(), "/tmp", "/var/tmp"].filter(existsSync).map((folder) => realpathSync(folder));
  const repository = root && existsSync(root) ? realpathSync(root) : null;
  const outside = folders.find((folder) => !repository || !isInside(repository, folder));
  if (outside) return outside;
  throw new RatchetError("input", "There is no temporary folder outside the repository.", {
    fix: "Set TMPDIR to one.",
  });
}

async function runShell(line: string, sandbox: Sandbox, at: Confinement, signal: AbortSignal): Promise<CommandResult> {
  if (line.includes("\0") || Buffer.byteLength(line) > MAX_COMMAND_BYTES) {
    return { exitCode: 126, output: "The command is too long, or holds a NUL character." };
  }
  mkdirSync(at.scratch, { recursive: true });
  const { exitCode, stdout, stderr, startError } = await runProcess({
    command: [...PREFIXES[sandbox.kind](at), ...shellCommand(line)],
    cwd: at.work,
    env: { ...cleanEnvironment(), HOME: at.scratch, TMPDIR: at.scratch },
    signal,
  });
  // The command's own errors go to standard output, so these are the sandbox's: not a failure of the agent.
  const refusal = exitCode !== 0 && /^(bwrap|sandbox-exec): /.test(stderr) ? stderr.trim() : undefined;
  if (startError ?? refusal) throw new Error(startError ?? refusal);
  return { exitCode, output: cutMiddle(withoutTemporaryPaths(stdout + stderr, at.work), MAX_OUTPUT_CHARS) };
}

function shellCommand(line: string): string[] {
  if (process.platform === "win32") return ["bash", "-c", line];
  const shell = existsSync("/bin/bash") ? ["/bin/bash", "--norc"] : ["/bin/sh"];
  return ["/bin/sh", "-c", 'exec "$@" 2>&1', "sh", ...shell, "-c", line];
}

function changedPaths(work: string, files: Files): string[] {
  const unseen = new Map(Object.entries(files).map(([path, file]) => [posix.normalize(path), file]));
  const paths = [...unseen.keys()];
  const changed: string[] = [];
  const visit = (path: string) => {
    const file = unseen.get(path);
    unseen.delete(path);
    try {
      const full = join(work, path);
      const names = !file && lstatSync(full).isDirectory() ? readdirSync(full) : null;
      for (const name of names ?? []) visit(posix.join(path, name));
      const isNewFolder = names?.length === 0 && path !== "." && !paths.some((start) => start.startsWith(`${path}/`));
      if (names ? isNewFolder : !file || !isIntact(full, file)) changed.push(path);
    } catch {
      // What can no longer be read is not as it was.
      changed.push(path);
    }
  };
  visit(".");
  return [...changed, ...unseen.keys()].sort(byCodeUnit);
}

function isIntact(path: string, file: StoredFile): boolean {
  const [stats, bytes] = [lstatSync(path), bytesOf(file)];
  return stats.isFile() && stats.size === bytes.length && readFileSync(path).equals(bytes);
}

function removeFolder(folder: string): void {
  const remove = () => rmSync(folder, { recursive: true, force: true, maxRetries: 2 });
  try {
    remove();
  } catch {
    try {
      unlock(folder);
      remove();
    } catch {
      // A leftover temporary folder is no reason to lose a finished trial.
    }
  }
}

/** Some tools, such as Go's, leave folders that their owner may not write. */
function unlock(folder: string): void {
  chmodSync(folder, 0o700);
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) unlock(join(folder, entry.name));
  }
}
