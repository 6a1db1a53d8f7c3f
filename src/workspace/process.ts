import { isAbsolute, resolve } from "node:path";
import type { Readable } from "node:stream";
import { isFile } from "../core/reach.js";
import { messageOf } from "../util/errors.js";
import { endGroup, endTree, endWithUs, HAS_GROUPS, readyWatchdog } from "./process-tree.js";

export interface ProcessRequest {
  command: string[];
  cwd: string;
  /** The whole environment: nothing is inherited. */
  env: Record<string, string | undefined>;
  input?: string;
  signal: AbortSignal;
}

export interface ProcessResult {
  /** Null when the process was ended, or never started. */
  exitCode: number | null;
  stdout: string;
  stderr: string;
  /** Why the program could not be started. */
  startError?: string;
}

/** Kept from each end of each stream. */
const KEPT_BYTES = 8 * 1024 * 1024;
/** How long a finished process's background children may hold its pipes. */
const PIPE_GRACE_MS = 250;

/** Runs a program without a shell, and never throws. The signal, or our own exit, ends its whole process tree. */
export async function runProcess({ command, cwd, env, input, signal }: ProcessRequest): Promise<ProcessResult> {
  const { execa } = await import("execa");
  const nothing = { exitCode: null, stdout: "", stderr: "" };
  if (signal.aborted) return nothing;
  const [program = "", ...args] = command;
  const options = { cwd, env, extendEnv: false, input: input ?? "", buffer: false, reject: false } as const;
  const start = () => execa(program, args, { ...options, detached: HAS_GROUPS });
  readyWatchdog();
  let child: ReturnType<typeof start>;
  try {
    child = start();
  } catch (error) {
    return { ...nothing, startError: messageOf(error) };
  }
  const { pid } = child;
  if (pid === undefined) {
    const { code, originalMessage } = await child;
    const why = { ENOENT: "was not found", EACCES: "is not executable" }[code ?? ""];
    return { ...nothing, startError: why ? `${program} ${why}` : (originalMessage ?? `${program} did not start`) };
  }

  const release = endWithUs(pid);
  const abort = () => endTree(pid);
  signal.addEventListener("abort", abort);
  const [stdout, stderr] = [collect(child.stdout), collect(child.stderr)];
  const exitCode = await new Promise<number | null>((done) => child.once("exit", done));
  signal.removeEventListener("abort", abort);

  const pipes = [child.stdin, child.stdout, child.stderr];
  // The extra turn of the event loop lets a busy process read what is already in the pipes.
  const grace = setTimeout(() => setImmediate(() => pipes.map((pipe) => pipe.destroy())), PIPE_GRACE_MS);
  await child;
  clearTimeout(grace);
  endGroup(pid);
  release();
  return { exitCode, stdout: stdout(), stderr: stderr() };
}

/** Keeps both ends of a stream, since a program's verdict is usually its last line. */
function collect(stream: Readable): () => string {
  const head: Buffer[] = [];
  const tail: Buffer[] = [];
  let [headBytes, tailBytes, cutBytes] = [0, 0, 0];
  stream.on("data", (chunk: Buffer) => {
    if (headBytes < KEPT_BYTES) {
      head.push(chunk);
      headBytes += chunk.length;
      return;
    }
    tail.push(chunk);
    tailBytes += chunk.length;
    while (tailBytes > KEPT_BYTES) {
      const dropped = tail.shift()?.length ?? 0;
      tailBytes -= dropped;
      cutBytes += dropped;
    }
  });
  return () => Buffer.concat([...head, Buffer.from(cutBytes ? `\n[${cutBytes} bytes cut]\n` : ""), ...tail]).toString();
}

/** Makes the arguments that name files of the repository absolute, so that the command works from any folder. */
export function resolveCommand(root: string, command: string[]): string[] {
  return command.map((word, index) => {
    // As in a shell, a program without a slash is looked up in PATH.
    if (isAbsolute(word) || (index === 0 && !/[\\/]/.test(word))) return word;
    const path = resolve(root, word);
    return isFile(path) ? path : word;
  });
}
