// A trial travels as pieces that are named by their hashes, so a skill or a file is sent once however many trials use it.

import type { Skill } from "../core/skill.js";
import type { Case } from "../core/suite.js";
import type { TrialSpec } from "../trial/trial.js";
import type { Files, StoredFile } from "../util/files.js";
import { sha256 } from "../util/hash.js";

/** One piece, with the pieces that it names. */
export interface Parcel {
  hash: string;
  text: string;
  parts: Parcel[];
}

type Named<T, Key extends keyof T> = Omit<T, Key> & Record<Key, string>;
type PackedSkill = Named<Skill, "files">;
type PackedCase = Named<Case, "files" | "checkFiles">;
type PackedTrial = Omit<Named<TrialSpec, "case" | "settings">, "skills"> & { skills: string[]; code: string[] };

/** The repository's files that a trial's programs need are its `code`. */
export interface Shipment {
  spec: TrialSpec;
  code: Files[];
}

const packed = new WeakMap<object, Parcel>();

function piece(source: object, describe: (name: (part: Parcel) => string) => unknown = () => source): Parcel {
  let parcel = packed.get(source);
  if (!parcel) {
    const parts: Parcel[] = [];
    const text = JSON.stringify(
      describe((part) => {
        parts.push(part);
        return part.hash;
      }),
    );
    parcel = { hash: sha256(text), text, parts };
    packed.set(source, parcel);
  }
  return parcel;
}

function packFiles(files: Files): Parcel {
  return piece(files, (name) => Object.entries(files).map(([path, file]) => [path, name(piece(file))]));
}

export function pack(shipment: Shipment): Parcel {
  const { spec, code } = shipment;
  const packSkill = (skill: Skill) =>
    piece(skill, (name): PackedSkill => ({ ...skill, files: name(packFiles(skill.files)) }));
  const packCase = (each: Case) =>
    piece(
      each,
      (name): PackedCase => ({
        ...each,
        files: name(packFiles(each.files)),
        checkFiles: name(packFiles(each.checkFiles)),
      }),
    );
  return piece(
    shipment,
    (name): PackedTrial => ({
      ...spec,
      case: name(packCase(spec.case)),
      settings: name(piece(spec.settings)),
      skills: spec.skills.map(packSkill).map(name),
      code: code.map(packFiles).map(name),
    }),
  );
}

export function piecesOf(parcel: Parcel): Parcel[] {
  return [parcel, ...parcel.parts.flatMap(piecesOf)];
}

/** Gives a function that fetches each piece once. It throws if one is missing or damaged, and asks again next time. */
export function unpacker(fetch: (hash: string) => Promise<string | null>): (hash: string) => Promise<Shipment> {
  const known = new Map<string, Promise<unknown>>();

  function read<T>(hash: string): Promise<T> {
    let value = known.get(hash);
    if (!value) {
      value = fetch(hash).then((text) => {
        if (text === null || sha256(text) !== hash) throw new Error("A piece of the trial is missing.");
        return JSON.parse(text);
      });
      value.catch(() => known.delete(hash));
      known.set(hash, value);
    }
    return value as Promise<T>;
  }

  async function readFiles(hash: string): Promise<Files> {
    const entries = await read<[string, string][]>(hash);
    return Object.fromEntries(
      await Promise.all(entries.map(async ([path, file]) => [path, await read<StoredFile>(file)])),
    );
  }

  async function readSkill(hash: string): Promise<Skill> {
    const skill = await read<PackedSkill>(hash);
    return { ...skill, files: await readFiles(skill.files) };
  }

  async function readCase(hash: string): Promise<Case> {
    const each = await read<PackedCase>(hash);
    return { ...each, files: await readFiles(each.files), checkFiles: await readFiles(each.checkFiles) };
  }

  return async (hash) => {
    const { code: folders, ...trial } = await read<PackedTrial>(hash);
    const [each, settings, skills, code] = await Promise.all([
      readCase(trial.case),
      read<TrialSpec["settings"]>(trial.settings),
      Promise.all(trial.skills.map(readSkill)),
      Promise.all(folders.map(readFiles)),
    ]);
    return { spec: { ...trial, case: each, settings, skills }, code };
  };
}
