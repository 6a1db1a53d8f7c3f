import { resolve } from "node:path";
import type { RatchetEvent } from "./core/events.js";
import { CATALOGUE, type Input, type OperationName, type Output } from "./ops/catalogue.js";
import type { Entry } from "./ops/operation.js";
import { perform } from "./ops/perform.js";
import type { Estimate } from "./run/estimate.js";

export type { Candidate } from "./core/candidate.js";
export { RatchetError } from "./util/errors.js";
export type { Estimate, Input, Output, RatchetEvent };

export interface RatchetOptions {
  /** Any folder of the repository. Default: the current one. */
  directory?: string;
  /** Progress. The library prints nothing by itself. */
  onEvent?: (event: RatchetEvent) => void;
  /** Stops a run, which `resume: true` can then go on with. */
  signal?: AbortSignal;
}

type CamelCase<Name> = Name extends `${infer First} ${infer Rest}` ? `${First}${Capitalize<Rest>}` : Name;
type Arguments<Given> = Record<never, never> extends Given ? [input?: Given] : [input: Given];
type Method<Name extends OperationName> = "dryRun" extends keyof Input<Name>
  ? ((input: Input<Name> & { dryRun: true }) => Promise<Estimate>) &
      ((...input: Arguments<Input<Name> & { dryRun?: false }>) => Promise<Output<Name>>)
  : (...input: Arguments<Input<Name>>) => Promise<Output<Name>>;

/** One method for each command. It takes the command's arguments and flags, and gives what `--json` prints. */
export type Ratchet = { [Name in OperationName as CamelCase<Name>]: Method<Name> };

export function ratchet({ directory = ".", onEvent, signal }: RatchetOptions = {}): Ratchet {
  const context = {
    directory: resolve(directory),
    emit: onEvent ?? (() => {}),
    signal: signal ?? new AbortController().signal,
  };
  const methods = Object.entries<Entry>(CATALOGUE).map(([name, entry]) => [
    name.replace(/ (\w)/, (_match, letter: string) => letter.toUpperCase()),
    async (input: unknown) => (await perform((await entry.load()).operation, input, context)).output,
  ]);
  return Object.fromEntries(methods);
}
