export interface SplitFrontMatter {
  /** The text between the two marker lines. */
  source: string;
  /** The line of the file on which `source` starts. */
  firstLine: number;
  bodyStart: number;
}

/** Finds a Markdown file's front matter, with either line end. Null where it has none, or never closes it. */
export function splitFrontMatter(text: string): SplitFrontMatter | null {
  const opening = /^\s*---[ \t]*\r?\n/.exec(text)?.[0];
  const closing = opening && /(?<=^|\n)(?:---|\.\.\.)[ \t]*(?:\r?\n|$)/.exec(text.slice(opening.length));
  if (!opening || !closing) return null;
  const end = opening.length + closing.index;
  return {
    source: text.slice(opening.length, end),
    firstLine: opening.split("\n").length,
    bodyStart: end + closing[0].length,
  };
}
