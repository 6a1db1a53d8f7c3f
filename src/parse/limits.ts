import { RatchetError } from "../util/errors.js";
import { oneLine } from "../util/text.js";

export const MAX_DEPTH = 100;
/** With this many, the YAML library still fits a heap of 1 GB. */
export const MAX_PARTS = 1_000_000;

export const MAX_ROWS = 100_000;

export type Refuse = (offset: number, problem: string, fix: string) => RatchetError;

export const repeatedKey = (refuse: Refuse, offset: number, key: string): RatchetError =>
  refuse(offset, `The key \`${oneLine(key, 60)}\` is given twice.`, "Keep one of them.");

export const tooDeep = (refuse: Refuse, offset: number): RatchetError =>
  refuse(offset, `The nesting is deeper than ${MAX_DEPTH} levels.`, "Flatten it, or move the data into a fixture.");

export const tooMany = (refuse: Refuse, offset: number): RatchetError =>
  refuse(offset, "The file holds more than 1,000,000 values and marks.", "Split it, or move the data into a fixture.");

export const tooManyRows = (file: string): RatchetError =>
  new RatchetError("input", "The file holds more than 100,000 cases or rows.", { file, fix: "Keep a sample of them." });
