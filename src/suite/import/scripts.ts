// Other tools' graders that run a program, as `run` checks. Nothing is run here.
import { posix } from "node:path";
import { isFile } from "../../core/reach.js";
import { type Document, partOf } from "../../parse/document.js";
import { hashOf, short } from "../../util/hash.js";
import { shellWord } from "../../util/text.js";
import { lookUp, wholeFile } from "../place.js";
import { escapeRegex, toRegex } from "../regex.js";
import { type Converted, type DraftCheck, keysOf, problemOf, type Reader, textAt, textsAt } from "./draft.js";

const SCRIPT = /(?<![\w./$-])[\w./-]+\.(?:[cm]?[jt]s|py|(?:ba)?sh|bats|rb|ps1)(?![\w.])/g;

/** What `grep -E` reads otherwise than JavaScript does. It goes line by line, and knows only the plainest syntax. */
const BEYOND_GREP = /\n|\\[^.()[\]{}|*+?$^\\]|\(\?|[*+?]\?|\[[^\]]*\\/;

/** In quotes even where it needs none: a check's text is in its case's hash, which stored verdicts are bound to. */
export const quoted = (word: string): string => shellWord(word).replace(/^[^'].*/, "'$&'");

/** A command that prints a line and succeeds only if the text is in `file`, a word of the shell, or in its input. */
export function searchFor(text: string, isRegex: boolean, file = "-"): string | { why: string } {
  if (!(isRegex ? BEYOND_GREP : /\n/).test(text)) return `grep -l${isRegex ? "E" : "F"} -e ${quoted(text)} ${file}`;
  try {
    const { source, flags } = toRegex({ pattern: isRegex ? text : escapeRegex(text) }, wholeFile(""));
    const test = `new RegExp(${JSON.stringify(source)}, "${flags}").test(fs.readFileSync(0, "utf8"))`;
    return `node -e ${shellWord(`${test} ? console.log("found") : process.exit(1)`)}${file === "-" ? "" : ` < ${file}`}`;
  } catch (error) {
    return { why: problemOf(error) };
  }
}

/** A program with its arguments, variables and folder, as one line for a shell. */
export function commandLine(at: Document): string {
  const program = textAt(at, "command", "cmd", "program", "command_to_run", "value") ?? "";
  const words = textsAt(at, "args").map(shellWord);
  const folder = textAt(at, "sub_path", "cwd");
  const env = partOf(at, "env");
  return [
    ...keysOf(env).map((name) => `export ${shellWord(`${name}=${textAt(env, name) ?? ""}`)};`),
    program && folder && `cd ${shellWord(folder.replaceAll("\\", "/"))} &&`,
    program,
    ...words,
    textAt(at, "command_arguments"),
  ]
    .filter(Boolean)
    .join(" ");
}

/** A command, with what is expected of its exit code and its output. */
export function commandCheck(at: Document): Converted {
  const line = commandLine(at);
  const code = Number(textAt(at, "expected_exit_code", "exit_code") ?? 0);
  const tests: string[] = [];
  for (const key of keysOf(at).filter((name) => /std_?(out|err)/.test(name))) {
    if (key.includes("err")) return { why: `\`${key}\` has no native form.` };
    const search = searchFor(textAt(at, key) ?? "", key.endsWith("matches"));
    if (typeof search !== "string") return search;
    tests.push(`${key.includes("_not_") ? "! " : ""}printf %s "$said" | ${search}`);
  }
  if (!line || (code === 0 && tests.length === 0)) return { run: line };
  return { run: [`said=$(${line}\n); code=$?; printf '%s\\n' "$said"; test $code = ${code}`, ...tests].join(" && ") };
}

/** A `run` check, with the scripts that it names beside the eval file. They arrive after the agent has finished. */
export function scriptCheck(at: Document, written: string, reader: Reader, minScore?: unknown): DraftCheck {
  const files: NonNullable<DraftCheck["files"]> = [];
  const missing: string[] = [];
  const command = written.replace(SCRIPT, (source) => {
    if (!isFile(lookUp(reader.place, source) ?? "")) {
      if (/^(\.\/)?(\.\.|graders?|checks?|scripts?|evals?)\//.test(source)) missing.push(source);
      return source;
    }
    const path = posix.normalize(source).replace(/^(\.\.\/)+/, ".graders/");
    // A grader's own folder holds its helpers and its data.
    const whole = /(^|\/)(graders?|checks?)$/.test(posix.dirname(source));
    files.push(whole ? { at, path: posix.dirname(path), source: posix.dirname(source) } : { at, path, source });
    return source.startsWith("../") ? path : source;
  });
  if (missing[0]) return { at, check: { why: `There is no file ${missing[0]}.` } };
  return { at, check: { run: minScore === undefined ? command : { command, minScore } }, files };
}

const RUNNERS = {
  javascript: `import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
const { code, file, name, context, scored } = GIVEN;
const output = readFileSync(process.env.RATCHET_ANSWER, "utf8");
const compile = (body) => new (async () => {}).constructor("output", "context", body);
let result;
if (file) result = await import(pathToFileURL(file)).then((found) => found[name || "default"] ?? found.default[name]);
else try { result = compile(\`return (\${code.trim().replace(/;$/, "")}\\n)\`); } catch { result = compile(code); }
while (typeof result === "function") result = await result(output, context);
if (result?.reason) console.log(result.reason);
if (scored) console.log(Math.max(0, Math.min(1, Number(result?.score ?? result?.pass ?? result))));
else process.exit(Number(result?.pass ?? result) > 0 ? 0 : 1);
`,
  python: `import json, math, os, re, runpy, sys, textwrap
given = json.loads(GIVEN)
output, context = open(os.environ["RATCHET_ANSWER"], encoding="utf-8").read(), given["context"]
if given["file"]:
    get_assert = runpy.run_path(given["file"])[given["name"] or "get_assert"]
else:
    body = given["code"].strip()
    exec("def get_assert(output, context):\\n" + textwrap.indent(body if "\\n" in body else "return " + body, "    "))
result = get_assert(output, context)
passed = result.get("pass", result.get("pass_")) if isinstance(result, dict) else result
if given["scored"]:
    print(max(0, min(1, float(result.get("score", passed) if isinstance(result, dict) else result))))
else:
    sys.exit(0 if passed > 0 else 1)
`,
};

/** One of promptfoo's `javascript` and `python` assertions, with a small program that calls it as promptfoo does. */
export function codeCheck(at: Document, language: keyof typeof RUNNERS, context: object, reader: Reader): DraftCheck {
  const code = textAt(at, "value") ?? "";
  const [, source, name = ""] = /^file:\/\/(.+?)(?::(\w+))?$/.exec(code.trim()) ?? [];
  if (source ? !isFile(lookUp(reader.place, source) ?? "") : !code) {
    return { at, check: { why: source ? `There is no file ${source}.` : "It holds no code." } };
  }
  const minScore = textAt(at, "threshold");
  const folder = `.graders/${short(hashOf([code, context, minScore]))}`;
  const file = source ? `${folder}/${posix.basename(source)}` : "";
  const given = JSON.stringify({ code, file, name, context, scored: minScore !== undefined });
  const [program, path] = language === "python" ? ["python3", `${folder}/_run.py`] : ["node", `${folder}/_run.mjs`];
  const content = RUNNERS[language].replace("GIVEN", () => (language === "python" ? JSON.stringify(given) : given));
  const command = `${program} ${path} "$RATCHET_ANSWER"`;
  return {
    at,
    check: { run: minScore === undefined ? command : { command, minScore } },
    files: [{ at, path, source: { content } }, ...(source ? [{ at, path: file, source }] : [])],
  };
}
