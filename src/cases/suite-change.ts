import { existsSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { realPath } from "../core/reach.js";
import type { Skill } from "../core/skill.js";
import type { Case, CaseSet } from "../core/suite.js";
import { loadSuite, suiteFolder } from "../suite/load.js";
import { allowed, placeOf, wholeFile } from "../suite/place.js";
import { casesToYaml } from "../suite/write.js";
import { onProblem, RatchetError } from "../util/errors.js";
import { bytesOf } from "../util/files.js";
import { withLock } from "../util/lock.js";
import { FilePlan } from "./file-plan.js";

/** Keeps two commands from choosing the same file name, or from undoing each other's writes. */
export function withCasesLock<T>(root: string, work: () => Promise<T>): Promise<T> {
  return withLock(root, "cases", "writing cases", work);
}

/** Writes to suites that are planned first, and then made all together or not at all. */
export class SuiteChange {
  readonly #plan: FilePlan;
  readonly #wanted = new Map<Skill, Map<string, Case>>();

  constructor(private readonly root: string) {
    this.#plan = new FilePlan(root);
  }

  /** Plans a new file for these cases, under the first free name like `stem`, and gives its path. */
  add(skill: Skill, set: CaseSet, stem: string, cases: Case[]): string {
    const folder = suiteFolder(this.root, skill, set);
    // The loader would take a name that starts with a dot for no case file, and suite.yaml for the settings.
    const name = stem.replace(/[^\w-]+/g, "-").replace(/^(suite|-*)$/i, "cases");
    let file = `${folder}/${name.slice(0, 80)}.yaml`;
    for (let count = 2; this.#plan.isTaken(file); count++) file = `${folder}/${name.slice(0, 80)}-${count}.yaml`;
    const { text, fixtures } = casesToYaml(cases);
    for (const [path, fixture] of Object.entries(fixtures)) {
      if (this.#plan.isTaken(`${folder}/${path}`)) continue;
      this.#plan.write(`${folder}/${path}`, bytesOf(fixture), fixture.executable ? 0o755 : 0o644);
    }
    this.#refuseEscape(file, set);
    this.#plan.write(file, Buffer.from(text));
    this.expect(skill, cases);
    return file;
  }

  /** Plans an edit of a case file, on top of the edits that are planned already. */
  edit(file: string, change: (text: string) => string): void {
    const real = relative(this.root, realPath(join(this.root, file)) ?? join(this.root, file));
    this.#plan.write(real, Buffer.from(change(String(this.#plan.read(real)))));
  }

  /** The suite must hold these cases afterwards. Of two with one id, the later counts. */
  expect(skill: Skill, cases: Case[]): void {
    const wanted = this.#wanted.get(skill) ?? new Map<string, Case>();
    for (const item of cases) wanted.set(item.id, item);
    this.#wanted.set(skill, wanted);
  }

  /** Writes the files and loads each suite again. If one does not load as planned, every file is put back. */
  async apply(): Promise<void> {
    const refuse = (cause: RatchetError): never => {
      const problem = `Nothing was written, since the suite would not load: ${cause.message}`;
      throw new RatchetError("input", problem, { cause });
    };
    await this.#plan.apply(() => this.#verify()).catch(onProblem(refuse));
  }

  async #verify(): Promise<void> {
    for (const [skill, wanted] of this.#wanted) {
      const loaded = new Map((await loadSuite(this.root, skill))?.cases.map((item) => [item.id, item.hash]));
      const wrong = [...wanted.values()].find(({ id, hash }) => loaded.get(id) !== hash);
      if (wrong) throw new RatchetError("input", `The case "${wrong.id}" of ${skill.name} reads back differently.`);
    }
  }

  /** A linked suites/ folder could lead a write out of the repository. */
  #refuseEscape(file: string, set: CaseSet): void {
    let folder = dirname(file);
    while (!existsSync(join(this.root, folder))) folder = dirname(folder);
    allowed(placeOf(this.root, [], set), realPath(join(this.root, folder)) ?? folder, folder, wholeFile(folder));
  }
}
