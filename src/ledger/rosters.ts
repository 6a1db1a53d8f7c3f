// A record cites a large roster by its hash, so that a library's records do not each list every other skill.
import type { Bindings } from "../core/bindings.js";
import { placeOf, type Roster, withNeighbours } from "../core/neighbours.js";
import { RatchetError } from "../util/errors.js";
import { canonical } from "../util/hash.js";
import { loadFile, saveFile } from "./stored-files.js";

/** A small deployment is cheaper, and easier to read, in the record itself. */
const MOST_LISTED = 8;

type MaybeBound = { type: string; skill?: string; bindings?: Bindings };

/** Turns records into their stored form and back. */
export class Rosters {
  readonly #read = new Map<string, Roster>();

  constructor(private readonly root: string) {}

  /** Saves the record's roster, and gives the record that cites it. */
  stored<T extends MaybeBound>(record: T): T {
    const place = record.bindings && placeOf(record.bindings);
    if (!place || place.skill !== record.skill || Object.keys(place.roster()).length <= MOST_LISTED) return record;
    const roster = saveFile(this.root, Buffer.from(canonical(place.roster())));
    return { ...record, bindings: { ...record.bindings, neighbours: {}, roster } };
  }

  /** The record as every reader sees it, with its neighbours. */
  opened<T extends MaybeBound>(record: T): T {
    if (!record.bindings?.roster || !record.skill) return record;
    const { roster, ...fields } = record.bindings;
    return { ...record, bindings: withNeighbours(fields, { roster: () => this.#roster(roster), skill: record.skill }) };
  }

  #roster(hash: string): Roster {
    let roster = this.#read.get(hash);
    try {
      roster ??= JSON.parse(loadFile(this.root, hash).toString()) as Roster;
    } catch (error) {
      if (!(error instanceof RatchetError)) throw error;
      // With no neighbour on record the evidence is stale, and `ledger verify` names the file.
      roster = {};
    }
    this.#read.set(hash, roster);
    return roster;
  }
}
