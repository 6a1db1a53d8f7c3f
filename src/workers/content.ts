import type { Redis } from "ioredis";
import type { Config } from "../core/config.js";
import type { Emit } from "../core/events.js";
import { redactor } from "../trial/redact.js";
import type { TrialSpec } from "../trial/trial.js";
import { RatchetError } from "../util/errors.js";
import { oncePer } from "../util/once.js";
import { codeFinder } from "./code.js";
import { type Parcel, pack, piecesOf } from "./parcel.js";
import { contentKey } from "./redis.js";
import { type RunSettings, rolesOf } from "./run-settings.js";

/** Renewed at every beat, so that skills and held-out cases do not outlast a killed coordinator by long. */
const KEEP_SECONDS = 120;

/** Gives a function that packs a trial with its code. It refuses what cannot travel, and anything that holds a key. */
export async function packer(
  config: Config,
  terms: RunSettings,
  { root, emit }: { root: string; emit: Emit },
): Promise<(spec: TrialSpec) => Promise<Parcel>> {
  const redact = redactor(config);
  const checked = new Set<string>();
  const find = codeFinder(root, emit);

  function requireNoKey(value: unknown, what: string): void {
    if (redact(value) === value) return;
    throw new RatchetError("input", `${what} holds a provider's key, and keys do not go through the queue.`, {
      fix: "Take it out. Each worker reads keys from its own environment.",
    });
  }

  requireNoKey(terms, "The agent's or the judge's setting");
  const common = await Promise.all(rolesOf(terms).flatMap(({ command }) => (command ? find(command) : [])));

  async function packTrial(spec: TrialSpec): Promise<Parcel> {
    const commands = [
      ...[...spec.settings.tools, ...spec.settings.mcp].map(({ command }) => command),
      ...spec.case.checks.flatMap((check) => (check.kind === "module" ? [["node", check.path]] : [])),
    ];
    const code = [...common, ...(await Promise.all(commands.map(find)))];
    const parcel = pack({ spec, code });
    if (piecesOf(parcel).every(({ hash, text }) => checked.has(hash) || (redact(text) === text && checked.add(hash)))) {
      return parcel;
    }
    for (const files of [...code, spec.case.files, spec.case.checkFiles, ...spec.skills.map(({ files }) => files)]) {
      for (const [path, file] of Object.entries(files)) requireNoKey(file, path);
    }
    requireNoKey(spec, `The case ${spec.case.id}, or its suite,`);
    return parcel;
  }

  return oncePer(packTrial);
}

/** A run's pieces in Redis. Each is sent once, unless Redis loses it. */
export class Content {
  readonly #sent = new Map<string, Promise<unknown>>();
  readonly #key: string;

  constructor(
    private readonly redis: Redis,
    run: string,
  ) {
    this.#key = contentKey(run);
  }

  async send(parcel: Parcel): Promise<void> {
    const pieces = piecesOf(parcel);
    const before = this.#sent.size;
    for (const { hash, text } of pieces) {
      if (!this.#sent.has(hash)) this.#sent.set(hash, this.redis.hset(this.#key, hash, text));
    }
    try {
      await Promise.all([...pieces.map(({ hash }) => this.#sent.get(hash)), this.#sent.size > before && this.renew()]);
    } catch (error) {
      this.forget(parcel);
      throw error;
    }
  }

  forget(parcel: Parcel): void {
    for (const { hash } of piecesOf(parcel)) this.#sent.delete(hash);
  }

  async renew(): Promise<void> {
    const hadSent = this.#sent.size > 0;
    if ((await this.redis.expire(this.#key, KEEP_SECONDS)) === 0 && hadSent) this.#sent.clear();
  }
}
