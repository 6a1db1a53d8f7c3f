import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { realPath } from "../core/reach.js";
import { lookUp, type Place, readTree, wholeFile } from "../suite/place.js";
import { bytesOf, isInside, relativePath } from "../util/files.js";
import { canonical, sha256, short } from "../util/hash.js";
import { pathsIn } from "./case-paths.js";
import type { FilePlan } from "./file-plan.js";

/** Plans the move of the files that moving cases use. */
export class Fixtures {
  readonly #source: string;
  readonly #copied = new Set<string>();
  readonly #needed = new Set<string>();

  /** `place` is where the cases are now, and `target` the folder that they go to. */
  constructor(
    private readonly place: Place,
    private readonly target: string,
    private readonly plan: FilePlan,
  ) {
    this.#source = place.bases[0] as string;
  }

  /** Notes that a case which stays uses this path. */
  keep(written: string, kind: "data" | "code"): string {
    for (const path of this.#reached(written, kind)) this.#needed.add(path);
    return written;
  }

  /** Deletes the originals that nothing uses any more. `elsewhere` is text that may name one from the repository's root. */
  prune(elsewhere: string): void {
    const named = [...elsewhere.matchAll(/(?:suites|heldout)\/[^\s"',\]}]+/g)].map(([path]) => path);
    const kept = [...this.#needed, ...named];
    for (const path of this.#copied) {
      const isOwn =
        path.startsWith(`${this.#source}/`) && realPath(join(this.place.root, path)) === join(this.place.root, path);
      if (isOwn && !kept.some((each) => path === each || path.startsWith(`${each}/`))) this.plan.delete(path);
    }
  }

  /** Plans the copy of what a path names, and gives the path as the case must write it in its new place. */
  carry(written: string, kind: "data" | "code"): string {
    const [path, ...imported] = this.#reached(written, kind);
    if (path === undefined) return written;
    const inner = posix.relative(this.#source, path);
    // Held-out cases may use any file, and one grader for both sets is better than two copies.
    const stays =
      this.place.set === "regression" ? kind === "code" || inner.startsWith("..") : !path.startsWith("heldout/");
    if (stays) {
      for (const each of [path, ...imported]) this.#needed.add(each);
      return path === posix.normalize(written) ? written : path;
    }
    const files = [path, ...imported.filter((each) => each.startsWith(`${this.#source}/`))].flatMap((each) =>
      readTree(this.place, join(this.place.root, each), wholeFile(each)).map(([below, file]) => ({
        from: posix.join(each, below),
        file,
      })),
    );
    const place = (prefix: string, from: string): string =>
      posix.join(prefix, posix.relative(this.#source, from).replace(/^(\.\.\/)+/, ""));
    const clashes = files.some(
      ({ from, file }) => this.plan.read(posix.join(this.target, place("", from)))?.equals(bytesOf(file)) === false,
    );
    // Directly in the suite's folder, a fixture could be read as a case file.
    const prefix = clashes || inner.startsWith("..") ? `fixtures/${short(sha256(canonical(files)))}` : "";
    for (const { from, file } of files) {
      this.plan.write(posix.join(this.target, place(prefix, from)), bytesOf(file), file.executable ? 0o755 : 0o644);
      this.#copied.add(from);
    }
    return place(prefix, path) === posix.normalize(written).replace(/\/$/, "") ? written : place(prefix, path);
  }

  /** What a path names, relative to the repository; for a module, followed by the files that it imports. */
  #reached(written: string, kind: "data" | "code"): string[] {
    const real = lookUp(this.place, written);
    const found = new Set(real ? [real] : []);
    for (const file of kind === "code" ? found : []) {
      if (!/\.[cm]?[jt]s$/.test(file)) continue;
      for (const path of pathsIn(readFileSync(file, "utf8"))) {
        const other = realPath(join(file, "..", path));
        if (other && isInside(this.place.root, other) && !isInside(other, file)) found.add(other);
      }
    }
    return [...found].map((file) => relativePath(this.place.root, file));
  }
}
