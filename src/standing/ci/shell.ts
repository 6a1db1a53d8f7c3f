/** One simple command of a shell script. */
export interface Command {
  words: string[];
  /** The operator after it: `&&`, `||`, `|`, `&` or `;`. */
  next: string;
  /** Whether it stands in an `if`, a `case` or a `while`, or after `||` or `!`. */
  conditional: boolean;
  /** The shell function that holds it. */
  within: string | null;
}

const HEREDOC = /(?<!<)<<-?[ \t]*["']?([A-Za-z_]\w*)["']?([^\n]*)\n(?:[\s\S]*?\n)??[ \t]*\1(?=\n|$)/g;
const PART = String.raw`\$\{\{.*?\}\}|\$\((?:[^()]|\([^()]*\))*\)|"(?:\\[^]|\$\([^()]*\)|\$(?!\([^()]*\))|[^"\\$])*"|'[^']*'|\\[^]`;
const TOKEN = new RegExp(
  String.raw`#[^\n]*|(?:\d*[<>]+&?|&>+)[ \t]*[^\s;&|()]*|(?<defines>(?:function[ \t]+)?[\w:-]+[ \t]*\(\)|function[ \t]+[\w:-]+)|(?<operator>&&|\|\||[|&;\n()])|(?<word>(?:${PART}|[^\s;&|()<>])+)`,
  "g",
);

/** Splits a script into its commands. Comments, redirections and here-documents are left out. */
export function commandsOf(script: string): Command[] {
  const commands: Command[] = [];
  // For each open brace, the function that it starts.
  const braces: (string | null)[] = [];
  let words: string[] = [];
  let defined: string | null = null;
  let depth = 0;
  let negated = false;

  const end = (next: string): void => {
    if (words.length === 0) return;
    const conditional = depth > 0 || negated || commands.at(-1)?.next === "||";
    commands.push({ words, next, conditional, within: braces.findLast(Boolean) ?? null });
    [words, negated] = [[], false];
  };
  for (const { groups = {} } of `${script.replace(HEREDOC, "$2").replaceAll("\\\n", " ")}\n`.matchAll(TOKEN)) {
    const { defines, operator, word } = groups;
    const last = commands.at(-1);
    if (defines) defined = /([\w:-]+)[ \t()]*$/.exec(defines)?.[1] ?? null;
    else if (operator && words.length === 0 && last && /\|/.test(operator)) last.next = operator;
    else if (operator) end(/[\n()]/.test(operator) ? ";" : operator);
    else if (word === undefined) continue;
    else if (words.length > 0) words.push(unquoted(word));
    else if (/^(if|case|while|until|for)$/.test(word)) depth++;
    else if (/^(fi|esac|done)$/.test(word)) depth--;
    else if (word === "!") negated = true;
    else if (word === "}") braces.pop();
    else if (word === "{") {
      braces.push(defined);
      defined = null;
    } else if (!/^(then|else|elif|do)$/.test(word)) words.push(unquoted(word));
  }
  return commands;
}

function unquoted(word: string): string {
  return word.replace(/"((?:\\[\s\S]|[^"\\])*)"|'([^']*)'|\\([\s\S])/g, "$1$2$3");
}
