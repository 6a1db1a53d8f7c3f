import { posix } from "node:path";
import { bytesOf } from "../util/files.js";
import { git } from "../util/git.js";
import type { FileChange } from "./changes.js";

/** A file of a commit, by its path from the top of the git repository. `blob` is its mode and object; null deletes it. */
export interface Entry {
  path: string;
  blob: string | null;
}

export const AUTHOR = {
  GIT_AUTHOR_NAME: "Ratchet",
  GIT_AUTHOR_EMAIL: "ratchet@localhost",
  GIT_COMMITTER_NAME: "Ratchet",
  GIT_COMMITTER_EMAIL: "ratchet@localhost",
};
const COMMITTER = `${AUTHOR.GIT_COMMITTER_NAME} <${AUTHOR.GIT_COMMITTER_EMAIL}>`;

/** `git fast-import` wants a ref for each commit. This one is reset at the end, and so is never written. */
const UNWRITTEN = "refs/ratchet/unwritten";

/** Commits that are written by one git process, with no index and no hook. Until then each is known by a mark. */
export class Commits {
  readonly #commands: string[] = [];

  private constructor(
    private readonly root: string,
    /** The way from the top of the git repository to `root`. */
    readonly prefix: string,
    readonly start: string,
  ) {}

  static async at(root: string, ref: string): Promise<Commits> {
    const [prefix = "", start = ""] = (await git(root, ["rev-parse", "--show-prefix", ref])).split("\n");
    return new Commits(root, prefix, start);
  }

  /** Stores the new files of a folder as `git add` would, through the repository's filters and rules for line ends. */
  async entriesOf(folder: string, changes: FileChange[]): Promise<Entry[]> {
    const entries: Entry[] = [];
    for (const { path, after } of changes) {
      const name = posix.join(folder, path);
      const args = ["hash-object", "-w", "--stdin", "--path", name];
      const object = after && (await git(this.root, args, { input: bytesOf(after) })).trim();
      const blob = object && `${after.executable ? "100755" : "100644"} ${object}`;
      entries.push({ path: posix.join(this.prefix, name), blob });
    }
    return entries;
  }

  /** Gives the new commit's mark, or `parent` if there is nothing to commit. */
  add(parent: string, entries: Entry[], message: string): string {
    if (entries.length === 0) return parent;
    const mark = `:${this.#commands.length + 1}`;
    const text = message.replaceAll("\0", "");
    const head = `commit ${UNWRITTEN}\nmark ${mark}\ncommitter ${COMMITTER} now\n`;
    const files = entries.map(({ path, blob }) => `${blob ? `M ${blob}` : "D"} ${quoted(path)}\n`);
    this.#commands.push(`${head}data ${Buffer.byteLength(text)}\n${text}\nfrom ${parent}\n${files.join("")}\n`);
    return mark;
  }

  /** Gives the hashes of these commits. It moves no branch. */
  async write(commits: string[]): Promise<string[]> {
    const marks = commits.filter((commit) => commit.startsWith(":"));
    const input = [...this.#commands, ...marks.map((mark) => `get-mark ${mark}\n`), `reset ${UNWRITTEN}\n\ndone\n`];
    const args = ["fast-import", "--quiet", "--done", "--date-format=now"];
    const hashes = (await git(this.root, args, { input: input.join("") })).split("\n");
    return commits.map((commit) => hashes[marks.indexOf(commit)] ?? commit);
  }
}

function quoted(path: string): string {
  return `"${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
}
