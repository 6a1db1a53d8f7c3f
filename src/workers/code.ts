// Finds the repository's files that the owner's programs need, since a worker has no checkout.
import { readFileSync, statSync } from "node:fs";
import { isBuiltin } from "node:module";
import { isAbsolute, join, posix, resolve } from "node:path";
import type { Emit } from "../core/events.js";
import { realPath } from "../core/reach.js";
import { RatchetError } from "../util/errors.js";
import { type Files, isInside, relativePath, type StoredFile, storeBytes } from "../util/files.js";
import { entriesOf, git } from "../util/git.js";

const MAX_BYTES = 64 * 2 ** 20;
const MAX_FILES = 10_000;
const NEVER = /^(ledger|candidates|\.ratchet)(\/|$)|(^|\/)(\.git|\.env(\..*)?|\.npmrc|\.netrc)(\/|$)/;
const NEEDS_CHECKOUT = /^(npm|pnpm|yarn|make)$/;
const JAVASCRIPT = /\.[cm]?[jt]s$/;
const SCRIPT = /\.([cm]?[jt]s|py|sh|rb)$/;
const IMPORT =
  /(?:^\s*(?:import|export)(?!\s+type\b)\s*(?:[\w$*{},\s]+?\bfrom\s*)?|\b(?:import|require)\(\s*)["']([^"'\n]+)["']/gm;
const QUOTED_PATH = /["'`]([\w./-]*[./][\w./-]*\w)\/?["'`]/g;
const ENDINGS = ["", ".js", ".cjs", ".json", ".ts", "/index.js"];

/** Gives the files that a command needs. Each file is read once, so all of a run's trials see the same bytes. */
export function codeFinder(root: string, emit: Emit): (command: string[]) => Promise<Files> {
  const found = new Map<string, Promise<Files>>();
  const stored = new Map<string, StoredFile>();
  let listing: Promise<string[]> | undefined;

  async function find(command: string[]): Promise<Files> {
    listing ??= git(root, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]).then(entriesOf);
    const gathering = new CodeFiles(root, await listing, stored, emit, command.join(" "));
    const [program = ""] = command;
    if (NEEDS_CHECKOUT.test(program)) gathering.refuse(`${program} needs a checkout`, "Name the script itself.");
    // A shell's script is one word that holds several.
    for (const word of new Set(command.flatMap((word) => [word, ...word.split(/[\s"';|&<>]+/)]))) {
      if (word !== program || word.includes("/")) gathering.addWord(word.replace(/^--?[\w-]+=/, ""));
    }
    return Object.fromEntries(gathering.files);
  }

  return (command) => {
    const name = JSON.stringify(command);
    const files = found.get(name) ?? find(command);
    found.set(name, files);
    return files;
  };
}

class CodeFiles {
  readonly files = new Map<string, StoredFile>();
  readonly #followed = new Set<string>();
  #bytes = 0;

  constructor(
    private readonly root: string,
    /** The files that git does not ignore. */
    private readonly listed: string[],
    private readonly stored: Map<string, StoredFile>,
    private readonly emit: Emit,
    private readonly command: string,
  ) {}

  refuse(why: string, fix: string): never {
    throw new RatchetError("input", `\`${this.command}\` cannot travel to workers: ${why}.`, { fix });
  }

  addWord(word: string): void {
    const kind = word ? this.#kindOf(word) : null;
    if (!kind || (isAbsolute(word) && !isInside(this.root, word))) return;
    if (isAbsolute(word)) this.refuse("it names the repository by an absolute path", "Use a relative one.");
    const path = relativePath(this.root, resolve(this.root, word));
    if (path === ".") this.refuse("it names the whole repository", "Name a folder in it.");
    this.#addNeeded(path);
    if (kind === "file") this.#addFolder(posix.dirname(path));
  }

  /** Something that the command names or imports goes even if git ignores it, as it may a built script. */
  #addNeeded(path: string): void {
    if (NEVER.test(path)) this.refuse(`${path} is never sent`, "Give settings to each worker in its environment.");
    if (!this.#isOurs(path)) this.refuse(`${path} leads out of the repository`, "Copy it in.");
    if (this.#kindOf(path) === "file") this.#follow(path);
    else if (this.#below(path).length > 0) this.#addFolder(path);
    else this.refuse(`git lists no file in ${path}`, "Commit its files, or keep them at one path on every worker.");
  }

  /** At the top of the repository, only the files that lie there. */
  #addFolder(folder: string): void {
    const paths = folder === "." ? this.listed.filter((path) => !path.includes("/")) : this.#below(folder);
    for (const path of paths) if (!NEVER.test(path) && this.#kindOf(path) === "file") this.#add(path);
  }

  #follow(path: string): void {
    if (this.#followed.has(path)) return;
    this.#followed.add(path);
    const { content } = this.#add(path);
    if (!SCRIPT.test(path) && !content.startsWith("#!")) return;
    const folder = posix.dirname(path);
    if (JAVASCRIPT.test(path)) {
      this.#addManifest(folder);
      const code = content.replace(/^\s*(\/\/|\/?\*).*/gm, "");
      for (const [, name = ""] of code.matchAll(IMPORT)) this.#addImport(path, name);
    }
    for (const [, name = ""] of content.matchAll(QUOTED_PATH)) {
      if (isAbsolute(name)) continue;
      for (const place of new Set([posix.join(folder, name), posix.normalize(name)])) this.#addMention(path, place);
    }
  }

  #addImport(importer: string, name: string): void {
    if (isBuiltin(name) || isAbsolute(name)) return;
    if (!name.startsWith(".")) {
      this.refuse(
        `${importer} imports the package ${name}`,
        "Bundle it into one file, or install it on every worker as a program.",
      );
    }
    const start = posix.join(posix.dirname(importer), name);
    const path = ENDINGS.map((ending) => start + ending).find((each) => this.#kindOf(each) === "file");
    if (path) this.#addNeeded(path);
  }

  /** A path in quotes may be a data file, or only a word. */
  #addMention(script: string, path: string): void {
    const kind = this.#kindOf(path);
    if (!kind || path === "." || this.files.has(path)) return;
    const isListed = kind === "file" ? this.listed.includes(path) : this.#below(path).length > 0;
    if (isListed && !NEVER.test(path) && this.#isOurs(path)) this.#addNeeded(path);
    else this.emit({ type: "note", level: "warning", message: `${script} names ${path}, which workers do not get.` });
  }

  /** The nearest package.json says whether a script is a module. */
  #addManifest(folder: string): void {
    const path = posix.join(folder, "package.json");
    if (this.#kindOf(path) === "file") this.#add(path);
    else if (folder !== ".") this.#addManifest(posix.dirname(folder));
  }

  #add(path: string): StoredFile {
    const known = this.files.get(path);
    if (known) return known;
    if (!this.#isOurs(path)) this.refuse(`${path} leads out of the repository`, "Copy it in.");
    const { size, mode } = statSync(join(this.root, path));
    this.#bytes += size;
    if (this.#bytes > MAX_BYTES || this.files.size >= MAX_FILES) {
      this.refuse("it needs more than 64 MB or 10,000 files", "Move the script into a folder of its own.");
    }
    const file = this.stored.get(path) ?? storeBytes(readFileSync(join(this.root, path)), (mode & 0o100) !== 0);
    this.stored.set(path, file);
    this.files.set(path, file);
    return file;
  }

  #below(folder: string): string[] {
    return this.listed.filter((path) => path.startsWith(`${folder}/`));
  }

  #isOurs(path: string): boolean {
    const [root, real] = [realPath(this.root), realPath(join(this.root, path))];
    return root !== null && real !== null && isInside(root, real) && !NEVER.test(relativePath(root, real));
  }

  #kindOf(path: string): "file" | "folder" | null {
    try {
      const stats = statSync(resolve(this.root, path));
      return stats.isFile() ? "file" : stats.isDirectory() ? "folder" : null;
    } catch {
      return null;
    }
  }
}
