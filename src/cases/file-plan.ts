import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { writeAtomic } from "../util/files.js";

/** Writes and deletions that are made all together or not at all. Paths are relative to the repository. */
export class FilePlan {
  readonly #writes = new Map<string, { data: Buffer; mode: number | undefined }>();
  readonly #deletions = new Set<string>();

  constructor(private readonly root: string) {}

  get written(): string[] {
    return [...this.#writes.keys()];
  }

  get deleted(): string[] {
    return [...this.#deletions];
  }

  /** The file's bytes once the plan is made. */
  read(path: string): Buffer | null {
    const file = join(this.root, path);
    return (
      this.#writes.get(path)?.data ?? (statSync(file, { throwIfNoEntry: false })?.isFile() ? readFileSync(file) : null)
    );
  }

  /** Whether something is at this path, or is planned to be. */
  isTaken(path: string): boolean {
    return this.#writes.has(path) || lstatSync(join(this.root, path), { throwIfNoEntry: false }) !== undefined;
  }

  /** Without a `mode`, a file keeps the one that it has. */
  write(path: string, data: Buffer, mode?: number): void {
    this.#writes.set(path, { data, mode });
  }

  delete(path: string): void {
    this.#deletions.add(path);
  }

  /**
   * If `verify` throws, every file is put back. The files under `first`, if given, are written before the others,
   * so that a crash leaves a case in both sets, which the loader reports, and never in neither.
   */
  async apply(verify: () => Promise<void>, first = "."): Promise<void> {
    const undo: (() => void)[] = [];
    const remember = (path: string): number => {
      const file = join(this.root, path);
      const before = existsSync(file) ? { data: readFileSync(file), mode: statSync(file).mode & 0o777 } : null;
      const made = mkdirSync(dirname(file), { recursive: true }) ?? file;
      undo.push(() =>
        before ? writeAtomic(file, before.data, before.mode) : rmSync(made, { recursive: true, force: true }),
      );
      return before?.mode ?? 0o644;
    };
    const isFirst = (path: string): number => Number(path.startsWith(`${first}/`));
    try {
      for (const [path, { data, mode }] of [...this.#writes].sort(([a], [b]) => isFirst(b) - isFirst(a))) {
        const present = remember(path);
        writeAtomic(join(this.root, path), data, mode ?? present);
      }
      for (const path of this.#deletions) {
        remember(path);
        rmSync(join(this.root, path));
      }
      await verify();
    } catch (error) {
      for (const step of undo.reverse()) step();
      throw error;
    }
    for (const path of this.#deletions) {
      let folder = dirname(join(this.root, path));
      for (; existsSync(folder) && readdirSync(folder).length === 0; folder = dirname(folder)) rmdirSync(folder);
    }
  }
}
