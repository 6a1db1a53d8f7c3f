/** Shows control and direction characters as escapes, so that text from a model cannot drive a terminal. */
export function printable(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, (character) => {
    const code = character.charCodeAt(0).toString(16);
    return code.length <= 2 ? `\\x${code.padStart(2, "0")}` : `\\u${code}`;
  });
}

/** One line of at most `limit` characters. */
export function oneLine(text: string, limit: number): string {
  const characters = [
    ...text
      .slice(0, limit * 20)
      .replace(/\s+/g, " ")
      .trim(),
  ];
  return characters.length > limit ? `${characters.slice(0, limit - 1).join("")}…` : characters.join("");
}

/** Keeps both ends of a long text, and says how much is missing. */
export function cutMiddle(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const half = Math.max(1, Math.floor((limit - 32) / 2));
  const kept = `${text.slice(0, half)}\n[${text.length - 2 * half} characters cut]\n${text.slice(-half)}`;
  // A cut may fall inside a surrogate pair, which providers refuse.
  return kept.replace(/\p{Cs}/gu, "");
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** "a, b, c and 4 more". */
export function listed(items: readonly string[], limit = 5): string {
  const shown = items.slice(0, limit).join(", ");
  return items.length > limit ? `${shown} and ${items.length - limit} more` : shown;
}

/** A word that a POSIX shell takes as it stands, for a command that someone will paste. */
export function shellWord(word: string): string {
  return /^[\w./:@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
