import { posix } from "node:path";
import { fieldsOf, isRecord } from "../../parse/document.js";
import { jsonOrNothing } from "../../util/json.js";
import type { Checkout } from "./gate.js";

/** What one command does that matters here: it verifies a folder, runs more shell, or cannot be followed. */
export type Step = { verifies: string } | { script: string; folder: string; errexit: boolean } | { unknown: string };

const RATCHET = /^(ratchet|skill-ratchet(@.*)?)$|(^|\/)(bin\/ratchet|\.bin\/ratchet|dist\/cli\/bin\.js)$/;
const WRAPPER = /^(env|time|exec|command|sudo|nice|timeout|npx|pnpx|bunx|corepack|cross-env|node|tsx)$/;
const TAKES_VALUE = /^(-p|--package|-n|-u|-k|--import|--require|-r)$/;
const INERT = /^(echo|printf|grep|rg|sed|awk|cat|git|test|\[\[?|:|true|export|local|readonly|which|type)$/;

export function stepOf(checkout: Checkout, all: string[], folder: string): Step[] {
  const words = unwrapped(all);
  const [program = "", ...args] = words;
  if (program === "" || INERT.test(program)) return [];
  if (RATCHET.test(program)) return ratchet(args, folder);
  if (/^(npm|pnpm|yarn|bun)$/.test(program)) return packageScript(checkout, words, folder);
  if (/^(run-s|run-p|npm-run-all2?)$/.test(program)) return manyScripts(checkout, args, folder);
  if (/^(make|just)$/.test(program)) return recipes(checkout, program, args, folder);
  if (/^(\/(usr\/)?bin\/)?(ba|z|da)?sh$|^(source|\.)$/.test(program)) {
    const at = args.findIndex((arg, index) => !arg.startsWith("-") && !/^-\w*o$/.test(args[index - 1] ?? ""));
    const has = (letter: string): boolean =>
      args.slice(0, at).some((arg) => /^-\w+$/.test(arg) && arg.includes(letter));
    if (at < 0 || has("n")) return [];
    if (has("c")) return [{ script: args[at] ?? "", folder, errexit: has("e") }];
    return scriptFile(checkout, args[at] ?? "", folder, has("e"), true);
  }
  if (/^[^/].*\/|\.sh$/.test(program)) return scriptFile(checkout, program, folder, false, false);
  const text = words.join(" ");
  if (program.startsWith("$") || /(ratchet|bin\.js)\S* (\S+ )*verify\b/.test(text)) {
    return [{ unknown: `What \`${program}\` runs cannot be told from the files.` }];
  }
  const file = /^(python3?|ruby|perl|deno)$/.test(program) ? args.find((arg) => /\.\w+$/.test(arg)) : program;
  return file && /\.\w+$/.test(file) ? scriptFile(checkout, file, folder, false, false) : [];
}

/** Drops assignments, and programs that only start another. */
function unwrapped(words: string[]): string[] {
  let at = 0;
  for (let wrapped = false; at < words.length; at++) {
    const word = words[at] as string;
    if (word === "command" && /^-[vV]$/.test(words[at + 1] ?? "")) return [];
    if (WRAPPER.test(word)) wrapped = true;
    else if (/^(npm|pnpm|yarn|bun)$/.test(word) && /^(exec|dlx|x)$/.test(words[at + 1] ?? ""))
      [wrapped, at] = [true, at + 1];
    else if (wrapped && TAKES_VALUE.test(word)) at++;
    else if (!/^\w+\+?=/.test(word) && !(wrapped && /^(-|\d+[smh]?$)/.test(word))) break;
  }
  return words.slice(at);
}

function ratchet(args: string[], folder: string): Step[] {
  const command = args.find((arg, index) => !arg.startsWith("-") && args[index - 1] !== "-C");
  if (command?.startsWith("$")) return [{ unknown: "A variable names the command that ratchet runs." }];
  if (command !== "verify" || args.some((arg) => /^(-h|--help|-V|--version)$/.test(arg))) return [];
  return [{ verifies: posix.join(folder, flagValue(args, /^-C$/) ?? ".") }];
}

function packageScript(checkout: Checkout, [manager, ...all]: string[], start: string): Step[] {
  const folderFlag = /^(--prefix|-C|--dir|--cwd)$/;
  const args = all.slice(all.findIndex((arg, index) => !arg.startsWith("-") && !folderFlag.test(all[index - 1] ?? "")));
  const explicit = /^run(-script)?$/.test(args[0] ?? "");
  const rest = args.slice(explicit ? 1 : 0);
  const [given = "", ...extra] = rest.slice(
    Math.max(
      0,
      rest.findIndex((arg) => !arg.startsWith("-")),
    ),
  );
  const name = given === "t" ? "test" : given;
  if (manager === "npm" && !explicit && !/^(test|start)$/.test(name)) return [];

  let folder = posix.join(
    start,
    flagValue(all.slice(0, all.includes("--") ? all.indexOf("--") : undefined), folderFlag) ?? ".",
  );
  while (checkout.read(posix.join(folder, "package.json")) === null && folder !== posix.dirname(folder))
    folder = posix.dirname(folder);
  const scripts = scriptsOf(checkout.read(posix.join(folder, "package.json")));
  if (typeof scripts?.[name] !== "string") {
    if (manager !== "npm" && RATCHET.test(name)) return ratchet(extra, folder);
    return explicit && (!scripts || name.includes("$"))
      ? [{ unknown: `The package script ${name} cannot be read.` }]
      : [];
  }
  const passed = extra.filter((arg) => arg !== "--").join(" ");
  return [scripts[`pre${name}`], `${scripts[name]} ${passed}`, scripts[`post${name}`]]
    .filter((script) => typeof script === "string")
    .map((script) => ({ script, folder, errexit: false }));
}

function manyScripts(checkout: Checkout, args: string[], folder: string): Step[] {
  return args
    .filter((arg) => !arg.startsWith("-"))
    .flatMap((name) =>
      name.includes("*")
        ? [{ unknown: `The package scripts that match ${name} are not followed.` }]
        : packageScript(checkout, ["npm", "run", ...name.split(" ")], folder),
    );
}

function scriptsOf(text: string | null): Record<string, unknown> | null {
  const manifest = jsonOrNothing(text ?? "");
  return isRecord(manifest) ? fieldsOf(manifest.scripts) : null;
}

function recipes(checkout: Checkout, program: string, args: string[], start: string): Step[] {
  const folder = posix.join(start, flagValue(args, /^-C$/) ?? ".");
  const usual = program === "make" ? ["GNUmakefile", "makefile", "Makefile"] : ["justfile", "Justfile", ".justfile"];
  const names = [flagValue(args, /^(-f|--justfile)$/) ?? usual].flat();
  const text = names.map((name) => checkout.read(posix.join(folder, name))).find((each) => each !== null);
  if (text === undefined) return [{ unknown: `The file that \`${program}\` reads was not found.` }];
  const rules = [...text.matchAll(/^@?(\w[^:=#\n]*):(?!=)([^#\n]*).*((?:\n(?:[ \t#].*)?)*)/gm)].map(
    ([, head = "", needs = "", body = ""]) => ({
      names: head.trim().split(/\s+/),
      needs: needs.match(/\S+/g) ?? [],
      body,
    }),
  );
  const asked = args.filter(
    (arg, index) => !/^-|=|^\d+$/.test(arg) && !/^(-C|-f|--justfile)$/.test(args[index - 1] ?? ""),
  );
  const targets = new Set(asked.length > 0 ? asked : rules[0]?.names.slice(0, 1));
  const steps: Step[] = [];
  for (const target of targets) {
    const own = rules.filter((rule) => rule.names.includes(target));
    if (own.length === 0 && asked.includes(target)) steps.push({ unknown: `The recipe ${target} was not found.` });
    for (const { needs, body } of own) {
      for (const need of needs) targets.add(need);
      // Each line has a shell of its own, and a leading `-` ignores its failure.
      const lines = body.replaceAll("\\\n", " ").replaceAll("$(MAKE)", "make").split("\n");
      for (const line of lines.map((each) => each.replace(/^\s*@?/, ""))) {
        steps.push({ script: line.replace(/^-@?(.*)/, "$1 || true"), folder, errexit: false });
      }
    }
  }
  return steps;
}

function scriptFile(checkout: Checkout, written: string, folder: string, errexit: boolean, isShell: boolean): Step[] {
  const path = written.replace(/^\$(\{\{ *github\.workspace *\}\}|\{?(GITHUB_WORKSPACE|CI_PROJECT_DIR)\}?)\//, "");
  const text = checkout.read(path === written ? posix.join(folder, path) : path);
  if (text === null) {
    const ours = (isShell || /\.sh$|\$/.test(path)) && !/activate$|^[~/]/.test(path);
    return ours ? [{ unknown: `The script ${written} cannot be read.` }] : [];
  }
  const shebang = /^#!.*/.exec(text)?.[0] ?? "";
  if (isShell || /\b(ba|z|da)?sh\b/.test(shebang) || (!shebang && /(^|\/)[^.]+$|\.(ba)?sh$/.test(path))) {
    return [{ script: text, folder, errexit: errexit || (!isShell && / -\w*e/.test(shebang)) }];
  }
  const mentions = /ratchet/i.test(text) && /\bverify\b/.test(text);
  return mentions ? [{ unknown: `${written} is no shell script, so what it runs cannot be told.` }] : [];
}

function flagValue(args: string[], flag: RegExp): string | undefined {
  return args.find((_arg, index) => flag.test(args[index - 1] ?? ""));
}
