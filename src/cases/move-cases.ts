import { lstatSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { Lexer, stringify } from "yaml";
import { DATA_FILE } from "../core/eval-shape.js";
import { namesIn } from "../core/reach.js";
import type { Skill } from "../core/skill.js";
import type { Case, CaseSet, Suite } from "../core/suite.js";
import { decode, encodingOf, WESTERN } from "../parse/decode.js";
import type { Document } from "../parse/document.js";
import { readCaseFile } from "../suite/case-file.js";
import { loadSuite, suiteFolder } from "../suite/load.js";
import { type Place, placeOf } from "../suite/place.js";
import { RatchetError } from "../util/errors.js";
import { canonical } from "../util/hash.js";
import { mapPaths } from "./case-paths.js";
import { type CaseText, casesOf, cutIntoCases, withCases, without } from "./case-text.js";
import { FilePlan } from "./file-plan.js";
import { Fixtures } from "./fixtures.js";

type Encoding = "utf8" | "latin1";

const EMPTY_YAML: CaseText = { text: "", cases: [], layout: "dashes 0", commas: false, head: "" };

const refuse = (problem: string, fix: string, place: { file?: string; line?: number } = {}): RatchetError =>
  new RatchetError("refused", `${problem} Nothing was moved.`, { file: place.file, line: place.line, fix });

/** Moves cases to the other set, with their fixtures. Gives the files that it wrote and those that it deleted. */
export async function moveCases(root: string, skill: Skill, suite: Suite, cases: Case[], to: CaseSet) {
  const move = new Move(root, skill, suite, to);
  const stray = cases.find(({ file }) => posix.dirname(file) !== move.source);
  if (stray) {
    const fix = `Make native cases of that file with \`ratchet import ${stray.file}\`, then run this again.`;
    throw refuse(`The case "${stray.id}" is in the skill's own eval file, which Ratchet never edits.`, fix, stray);
  }
  const files = new Set(suite.cases.map(({ file }) => file).filter((file) => posix.dirname(file) === move.source));
  for (const file of files) await move.planFile(file, new Set(cases));
  const others = caseFilesOutside(root, move.source);
  const { product, tools, mcp } = suite.settings;
  move.fixtures.prune([canonical([product, tools, mcp]), ...others.map((file) => move.plan.read(file))].join(" "));
  await move.plan.apply(() => verify(root, skill, suite, new Set(cases), to), move.target);
  return { written: move.plan.written.sort(), deleted: move.plan.deleted.sort() };
}

/** The case files and settings of every other suite's folder. */
function caseFilesOutside(root: string, source: string): string[] {
  const below = (folder: string): string[] => namesIn(join(root, folder)).map((name) => `${folder}/${name}`);
  const folders = ["suites", "heldout"].flatMap(below).filter((folder) => folder !== source);
  return folders.flatMap(below).filter((file) => DATA_FILE.test(posix.basename(file)));
}

class Move {
  readonly source: string;
  readonly target: string;
  readonly plan: FilePlan;
  readonly fixtures: Fixtures;
  readonly #root: string;
  readonly #suite: Suite;
  readonly #place: Place;
  readonly #to: CaseSet;

  constructor(root: string, skill: Skill, suite: Suite, to: CaseSet) {
    const from = to === "heldout" ? "regression" : "heldout";
    this.source = suiteFolder(root, skill, from);
    this.target = suiteFolder(root, skill, to);
    this.plan = new FilePlan(root);
    this.#root = root;
    this.#suite = suite;
    this.#place = placeOf(root, [this.source], from);
    this.#to = to;
    this.fixtures = new Fixtures(this.#place, this.target, this.plan);
    for (const folder of [this.source, this.target, posix.dirname(this.target)]) this.#refuseLink(folder);
  }

  async planFile(file: string, leaving: Set<Case>): Promise<void> {
    const documents = await readCaseFile(this.#place, file);
    const own = this.#suite.cases.filter((each) => each.file === file);
    const indexes = own.flatMap((each, index) => (leaving.has(each) ? [index] : []));
    const gone = new Set(indexes);
    for (const { value } of documents.filter((_each, index) => !gone.has(index))) {
      mapPaths(value, (path, kind) => this.fixtures.keep(path, kind));
    }
    if (indexes.length === 0) return;

    this.#refuseLink(file);
    const cut = this.#cut(file, documents);
    if (!cut) {
      const fix = "Save it as UTF-8 with one case after another, or move the cases by hand.";
      throw refuse("The cases in this file cannot be cut out of it safely.", fix, { file });
    }
    const { caseText, encoding } = cut;
    const verbatim: string[] = [];
    const rewritten: string[] = [];
    for (const [at, text] of casesOf(caseText, indexes).entries()) {
      const { value } = documents[indexes[at] as number] as Document;
      const moved = mapPaths(value, (path, kind) => this.fixtures.carry(path, kind));
      const lexemes = /\.ya?ml$/i.test(file) ? [...new Lexer().lex(text)] : [];
      // An alias would not find its anchor in another file.
      if (canonical(moved) === canonical(value) && !lexemes.some((each) => /^\*\S+$/.test(each))) verbatim.push(text);
      else {
        const comments = lexemes.filter((each) => each.startsWith("#")).map((each) => `${each.trimEnd()}\n`);
        rewritten.push(comments.join("") + stringify([moved], { lineWidth: 0, aliasDuplicateObjects: false }));
      }
    }
    const { name, ext } = posix.parse(file);
    await this.#append(name, ext, caseText, encoding, verbatim);
    await this.#append(name, ".yaml", EMPTY_YAML, "utf8", rewritten);
    this.plan.write(file, Buffer.from(without(caseText, indexes), encoding));
  }

  /** Adds to the file of that name if it is laid out alike, and else takes the next free name. */
  async #append(name: string, ending: string, source: CaseText, encoding: Encoding, cases: string[]): Promise<void> {
    for (let count = 1; cases.length > 0; count++) {
      const file = `${this.target}/${name}${count > 1 ? `-${count}` : ""}${ending}`;
      const present = lstatSync(join(this.#root, file), { throwIfNoEntry: false });
      if (this.plan.written.includes(file) || (present && !present.isFile())) continue;
      const documents = present ? await readCaseFile(placeOf(this.#root, [this.target], this.#to), file) : [];
      const target = documents.length > 0 ? this.#cut(file, documents) : null;
      if (present && (target?.caseText.layout !== source.layout || target.encoding !== encoding)) continue;
      this.plan.write(file, Buffer.from(withCases(source, target?.caseText ?? null, cases), encoding));
      return;
    }
  }

  /** Latin-1 keeps Western bytes. Any other encoding becomes UTF-8, since a few cases are too little to guess it from. */
  #cut(file: string, documents: Document[]): { caseText: CaseText; encoding: Encoding } | null {
    const bytes = readFileSync(join(this.#root, file));
    const { name } = encodingOf(bytes);
    const encoding = name === WESTERN ? "latin1" : "utf8";
    const isKept = name === WESTERN || name === "utf-8";
    const text = isKept ? bytes.toString(encoding) : `${/\.csv$/i.test(file) ? "\ufeff" : ""}${decode(bytes)}`;
    const lines = documents.map((each) => each.lineOf([]));
    const caseText = cutIntoCases(file, text, lines);
    return caseText && { caseText, encoding };
  }

  #refuseLink(file: string): void {
    if (!lstatSync(join(this.#root, file), { throwIfNoEntry: false })?.isSymbolicLink()) return;
    throw refuse("This is a link, and other skills may share what it leads to.", "Move the cases by hand.", { file });
  }
}

/** Every case must read back as it was, in its own set or in its new one. */
async function verify(root: string, skill: Skill, suite: Suite, moved: Set<Case>, to: CaseSet): Promise<void> {
  const fix =
    "A YAML anchor or a fixture that cases share can cause this. Write it out in each case, or move them by hand.";
  const after = await loadSuite(root, skill).catch((error) => {
    throw error instanceof RatchetError
      ? refuse(`The suite would not load after the move: ${error.problem}`, fix, error)
      : error;
  });
  // A module that left heldout/ has a new path, and so its case a new hash.
  const content = ({ hash: _hash, file: _file, line: _line, checks, ...rest }: Case): string =>
    canonical([rest, checks.map((check) => (check.kind === "module" ? { ...check, path: "" } : check))]);
  const now = new Map(after?.cases.map((each) => [each.id, content(each)]));
  const wrong = suite.cases.find((each) => now.get(each.id) !== content(moved.has(each) ? { ...each, set: to } : each));
  if (wrong || now.size !== suite.cases.length) {
    throw refuse(`The ${wrong ? `case "${wrong.id}"` : "suite"} would read differently after the move.`, fix, wrong);
  }
}
