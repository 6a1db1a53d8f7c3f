import { isUtf8 } from "node:buffer";
import { createRequire } from "node:module";
import { bytesOf, type StoredFile } from "../util/files.js";

// Few files are not UTF-8, and these two take long to load.
const load = createRequire(import.meta.url);
const iconv = (): typeof import("iconv-lite") => load("iconv-lite");
const chardet = (): typeof import("chardet") => load("chardet");

export const WESTERN = "windows-1252";
const LATIN = /^(windows-125[02478]|ISO-8859-[129])$/;
const DOUBLE_BYTE = /^(GB18030|Big5|Shift_JIS|EUC-..)$/;
const HIGH_RUN = /[\x80-\xff]+/g;

/** A file's text in whatever encoding it has, with no BOM and with `\n` for every line end. */
export function decode(bytes: Buffer, encoding = encodingOf(bytes).name): string {
  if (encoding === "utf-8") return tidy(bytes.toString());
  if (encoding !== WESTERN) return tidy(iconv().decode(bytes, encoding));
  // A file that two editors wrote to holds both encodings, so each run of high bytes is judged apart.
  const partly = (run: Buffer) => (isUtf8(run) ? run.toString() : iconv().decode(run, WESTERN));
  return tidy(bytes.toString("latin1").replace(HIGH_RUN, (run) => partly(Buffer.from(run, "latin1"))));
}

/** Null for text that the encoding cannot hold. */
export function encode(text: string, encoding: string): Buffer | null {
  if (encoding === "utf-8") return Buffer.from(text);
  const bytes = iconv().encode(text, encoding);
  return iconv().decode(bytes, encoding, { stripBOM: false }) === text ? bytes : null;
}

export function textOf(file: StoredFile): string {
  return file.encoding === "utf8" ? tidy(file.content) : decode(bytesOf(file));
}

export function tidy(text: string): string {
  return text.replace(/^\ufeff+/, "").replace(/\r\r\n|\r\n?/g, "\n");
}

/** A code page is only ever a guess. It is `weak` where the file has too little to go on. */
export function encodingOf(bytes: Buffer): { name: string; guess?: "likely" | "weak" } {
  // With no BOM, the ASCII that every format starts with gives UTF-16 away.
  const start = bytes.toString("latin1", 0, 4);
  if (/^(\xff\xfe|[^\0]\0[^\0]\0)/.test(start)) return { name: "utf-16le" };
  if (/^(\xfe\xff|\0[^\0]\0[^\0])/.test(start)) return { name: "utf-16be" };
  if (isUtf8(bytes)) return { name: "utf-8" };
  const words = foreignWords(bytes);
  if (!words) {
    const guesses = chardet().analyse(bytes.subarray(0, 2 ** 16));
    const [best] = guesses.filter(({ name }) => LATIN.test(name));
    const western = guesses.find(({ name }) => name === WESTERN || name === "ISO-8859-1")?.confidence ?? 0;
    return { name: best && best.confidence > Math.max(30, 1.5 * western) ? best.name : WESTERN, guess: "likely" };
  }
  // The library wants more than a few words, and is misled by the ASCII keys around them.
  const guesses = chardet().analyse(Buffer.alloc(Math.max(words.length, 400), words, "latin1"));
  const best = guesses.find(({ name, confidence }) =>
    DOUBLE_BYTE.test(name) ? confidence >= 50 : confidence >= 30 && words.length > 12 && !LATIN.test(name),
  );
  return best ? { name: best.name, guess: "likely" } : { name: "GB18030", guess: "weak" };
}

/** The words that are not ASCII, if they are in another script than Latin, where accents come one or two at a time. */
function foreignWords(bytes: Buffer): string | null {
  const words = (bytes.toString("latin1").match(/[@-~\x80-\xff]+/g) ?? [])
    .filter((word) => /[\x80-\xff]/.test(word) && !isUtf8(Buffer.from(word, "latin1")))
    .slice(0, 2000);
  const isForeign = (word: string) => {
    // These bytes are Western quotes, dashes and signs.
    const letters = word.replace(/[\x80\x85\x91-\x97\xa0\xab\xbb]/g, "");
    return /[\x80-\xff]{3}|^[\x80-\xff]{2}$/.test(letters) && new Set(letters.replace(/[@-~]/g, "")).size > 1;
  };
  return words.filter(isForeign).length * 2 >= words.length && words.length > 0
    ? `${words.join(" ").slice(0, 2 ** 16)} `
    : null;
}
