const WINDOWS = { "’": "\x92", "€": "\x80" };

/** The ways in which editors and spreadsheets save one text. */
export const SAVED_AS = {
  "a BOM": (text) => Buffer.from(`\ufeff${text}`),
  CRLF: (text) => Buffer.from(text.replaceAll("\n", "\r\n")),
  CR: (text) => Buffer.from(text.replaceAll("\n", "\r")),
  "UTF-16": (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
  "UTF-16 big-endian": (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
  "UTF-16 with no BOM": (text) => Buffer.from(text, "utf16le"),
  "Windows-1252": (text) =>
    Buffer.from(
      text.replace(/[’€]/g, (sign) => WINDOWS[sign]),
      "latin1",
    ),
};
