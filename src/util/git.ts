import { messageOf, RatchetError } from "./errors.js";

export interface GitOptions {
  env?: Record<string, string>;
  input?: string | Buffer;
  /** Exit codes besides 0 that are an answer and not a failure. */
  accept?: number[];
}

// A git hook that calls us sets these for its own command. They would redirect ours.
const REDIRECTS = /^GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX|COMMON_DIR|CONFIG_PARAMETERS)$/;

/** Runs git in `root` and gives its standard output. */
export async function git(root: string, args: string[], options: GitOptions = {}): Promise<string> {
  return (await gitBytes(root, args, options)).toString();
}

export async function gitBytes(root: string, args: string[], options: GitOptions = {}): Promise<Buffer> {
  const { simpleGit } = await import("simple-git");
  const inherited = Object.entries(process.env).filter(([name]) => !REDIRECTS.test(name));
  const env = { ...Object.fromEntries(inherited), ...options.env };
  let output: Buffer = Buffer.alloc(0);
  const client = simpleGit({
    baseDir: root,
    allowEnvironment: Object.keys(env),
    // As a buffer, since simple-git leaves standard input open for an empty string.
    input: () => (options.input === undefined ? undefined : Buffer.from(options.input)),
    // Waiting for the streams to close, so that a long answer is never cut short.
    completion: { onClose: true, onExit: false },
    // By itself simple-git takes a silent failure for a success.
    errors: (error, { exitCode, stdOut, stdErr }) => {
      output = Buffer.concat(stdOut);
      if (exitCode === 0 || options.accept?.includes(exitCode)) return undefined;
      return error ?? new Error(Buffer.concat([...stdErr, ...stdOut]).toString() || `exit code ${exitCode}`);
    },
  }).env(env);
  // simple-git waits 50 ms after a command that printed nothing, which most that write do. An empty chunk spares that.
  client.outputHandler((_command, stdout) => stdout.once("end", () => stdout.emit("data", Buffer.alloc(0))));
  try {
    await client.raw(args);
    return output;
  } catch (cause) {
    if (/spawn git ENOENT/.test(messageOf(cause))) {
      throw new RatchetError("input", "git was not found.", { fix: "Install it and put it on the PATH.", cause });
    }
    throw new GitError(`git ${args[0]} failed: ${messageOf(cause).trim()}`, { cause });
  }
}

/** The bytes of these objects, in one call. */
export async function blobsOf(root: string, objects: string[]): Promise<Buffer[]> {
  const output = await gitBytes(root, ["cat-file", "--batch=%(objectsize)"], { input: objects.join("\n") });
  let end = -1;
  return objects.map(() => {
    const start = output.indexOf("\n", end + 1) + 1;
    end = start + Number(output.subarray(end + 1, start).toString());
    return output.subarray(start, end);
  });
}

/** The files that `log` or `diff-tree` shows as written, each with its object. */
export async function writtenFiles(root: string, [command = "", ...args]: string[]): Promise<[string, string][]> {
  const raw = ["-r", "-z", "--raw", "--no-abbrev", "--no-renames", "--relative", "--diff-filter=AM"];
  const output = await git(root, [command, ...raw, ...args]);
  return [...output.matchAll(/:\d+ 100\d+ \w+ (\w+) \w\0([^\0]+)/g)].map(([, object = "", file = ""]) => [
    file,
    object,
  ]);
}

export class GitError extends Error {}

/** A pathspec that matches this path alone, whatever characters it holds. */
export function literal(path: string): string {
  return `:(literal)${path}`;
}

/** The entries of output that was asked for with `-z`. */
export function entriesOf(output: string): string[] {
  return output.split("\0").filter(Boolean);
}

/** Who last changed a path on this branch, and the subject of their commit. */
export async function lastCommit(root: string, path: string): Promise<{ commit: string; by: string; reason: string }> {
  const log = await git(root, ["log", "-1", "--first-parent", "--format=%H%x00%an <%ae>%x00%s", "--", literal(path)]);
  const [commit = "", by = "", reason = ""] = log.trim().split("\0");
  return { commit, by, reason };
}

/** The commit that `ref` names, or null. */
export async function commitOf(root: string, ref: string): Promise<string | null> {
  if (ref.startsWith("-")) return null;
  const output = await git(root, ["rev-parse", "--quiet", "--verify", `${ref}^{commit}`], { accept: [1, 128] });
  return /^[0-9a-f]{40,}\n$/.test(output) ? output.trim() : null;
}
