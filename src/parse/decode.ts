import { isUtf8 } from "node:buffer";
import { bytesOf, type StoredFile } from "../util/files.js";

// Windows-1252 from 0x80 to 0x9f. Some Node releases decode that label as Latin-1, which loses these.
const WINDOWS_1252 = "€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ";

/** The text of a file in UTF-8, UTF-16 or Windows-1252, with no BOM and with `\n` for every line end. */
export function decode(bytes: Buffer): string {
  return tidy(characters(bytes));
}

export function textOf(file: StoredFile): string {
  return file.encoding === "utf8" ? tidy(file.content) : decode(bytesOf(file));
}

function tidy(text: string): string {
  return text.replace(/^\ufeff+/, "").replace(/\r\r\n|\r\n?/g, "\n");
}

function characters(bytes: Buffer): string {
  const order = utf16Order(bytes);
  if (order) {
    const pairs = Buffer.from(bytes.subarray(0, bytes.length - (bytes.length % 2)));
    return (order === "big" ? pairs.swap16() : pairs).toString("utf16le");
  }
  if (isUtf8(bytes)) return bytes.toString("utf8");
  // A file that two editors wrote to holds both encodings, so each run of high bytes is judged apart.
  return bytes.toString("latin1").replace(/[\x80-\xff]+/g, (run) => {
    const part = Buffer.from(run, "latin1");
    if (isUtf8(part)) return part.toString("utf8");
    return run.replace(/[\x80-\x9f]/g, (byte) => WINDOWS_1252.charAt(byte.charCodeAt(0) - 0x80));
  });
}

function utf16Order(bytes: Buffer): "little" | "big" | null {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "little";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "big";
  // With no BOM, the ASCII that every format starts with gives it away.
  if (bytes[0] && bytes[1] === 0 && bytes[2] && bytes[3] === 0) return "little";
  if (bytes[0] === 0 && bytes[1] && bytes[2] === 0 && bytes[3]) return "big";
  return null;
}
