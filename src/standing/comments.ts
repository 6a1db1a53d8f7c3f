import { posix } from "node:path";

// Enough of each language to tell a comment from a string. A short string ends with its line, so that a stray quote
// spoils no more than that line.
const DOUBLE = String.raw`"(?:\\[^]|[^"\\\n])*"`;
const SINGLE = String.raw`'(?:\\[^]|[^'\\\n])*'`;
const LONG_DOUBLE = String.raw`"(?:\\[^]|[^"\\])*"`;
const LONG_SINGLE = String.raw`'(?:\\[^]|[^'\\])*'`;
const TRIPLE = `"""[^]*?(?:"""|$)|'''[^]*?(?:'''|$)`;
// With a space after it, `<<` is as likely a shift or an append, so the word must then be in capitals.
const HEREDOC = String.raw`<<[<~-]?(?:[ \t]+(?=["']?[A-Z_]+\b))?["']?(?<end>[A-Za-z_]\w*)[^\n]*\n(?:[^]*?\n)??[ \t]*\k<end>\b`;
const REGEX = String.raw`/(?<=(?:[=(,:;!&|?{[>]|return)\s{0,8}/)(?:\\.|\[(?:\\.|[^\]\\\n]){0,200}\]|[^/\\\n[]){1,1000}/`;
const SLASHES = String.raw`//[^\n]*|/\*[^]*?(?:\*/|$)`;
const HASH = String.raw`#[^\n]*`;

const SYNTAXES: [extensions: RegExp, comment: string, strings: string[]][] = [
  [/^[cm]?[jt]sx?$/, SLASHES, [DOUBLE, SINGLE, REGEX, "(?<template>[`{}])"]],
  [/^go$/, SLASHES, [DOUBLE, SINGLE, "`[^`]*`"]],
  [/^rs$/, SLASHES, [String.raw`\br(?<fence>#*)"[^]*?"\k<fence>`, String.raw`'(?:\\.|[^'\\])'`, LONG_DOUBLE]],
  [
    /^(java|kts?|scala|groovy|swift|dart|cs|fs|c|cc|cpp|cxx|m|zig)$/,
    SLASHES,
    [TRIPLE, String.raw`R"(?<fence>\w*)\([^]*?\)\k<fence>"`, '@"(?:""|[^"])*"', DOUBLE, SINGLE],
  ],
  [/^php$/, `${SLASHES}|${HASH}`, [HEREDOC, LONG_DOUBLE, LONG_SINGLE]],
  [/^(py|feature)$/, HASH, [TRIPLE, DOUBLE, SINGLE]],
  [/^(rb|exs?|jl|r|pl|t|ps1)$/, HASH, [TRIPLE, HEREDOC, LONG_DOUBLE, LONG_SINGLE]],
  [/^(sh|bash|zsh|bats)$/, String.raw`(?<!\S)${HASH}`, [String.raw`\\[^]`, HEREDOC, LONG_DOUBLE, "'[^']*'"]],
  [/^(lua|sql|hs)$/, String.raw`--[^\n]*`, [String.raw`\[\[[^]*?\]\]`, LONG_DOUBLE, LONG_SINGLE]],
];

function syntaxOf(path: string): (typeof SYNTAXES)[number] | undefined {
  const extension = posix.extname(path).slice(1).toLowerCase();
  return SYNTAXES.find(([extensions]) => extensions.test(extension));
}

export function isSourceFile(path: string): boolean {
  return syntaxOf(path) !== undefined;
}

/** The lines that start with a comment or lie inside one, with their numbers. */
export function commentLines(path: string, text: string): { line: number; text: string }[] {
  const syntax = syntaxOf(path);
  if (!syntax) return [];
  const token = new RegExp(`(?<comment>${syntax[1]})|${syntax[2].join("|")}`, "g");
  const templateText = /(?:\\[\s\S]|\$(?!\{)|[^`\\$])*(`|\$\{|$)/y;
  const lineStart = /(?<=^[ \t]*)/my;
  // For each open brace, whether closing it goes back into a template literal.
  const braces: boolean[] = [];
  const found: { line: number; text: string }[] = [];
  let line = 1;
  let counted = 0;

  for (let match = token.exec(text); match; match = token.exec(text)) {
    const { comment, template } = match.groups ?? {};
    if (template === "{") braces.push(false);
    else if (template === "`" || (template === "}" && braces.pop())) {
      templateText.lastIndex = token.lastIndex;
      const end = templateText.exec(text);
      if (!end) break;
      if (end[1] === "${") braces.push(true);
      token.lastIndex = templateText.lastIndex;
    } else if (comment) {
      for (; counted < match.index; counted++) if (text[counted] === "\n") line++;
      lineStart.lastIndex = match.index;
      const afterCode = !lineStart.test(text);
      const lines = comment.split("\n").map((each, index) => ({ line: line + index, text: each }));
      for (const each of lines.slice(afterCode ? 1 : 0)) found.push(each);
    }
  }
  return found;
}
