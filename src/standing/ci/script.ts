import { posix } from "node:path";
import { oneLine } from "../../util/text.js";
import { type Checkout, type Condition, type Route, under, unknownRoute } from "./gate.js";
import { type Step, stepOf } from "./program.js";
import { type Command, commandsOf } from "./shell.js";

export interface Shell {
  folder: string;
  /** `set -e` and `set -o pipefail`. */
  errexit: boolean;
  pipefail: boolean;
}

/** Every way in which a shell script reaches `ratchet verify`, through the scripts that it calls. */
export function routesOf(checkout: Checkout, script: string, start: Shell, callers: string[] = []): Route[] {
  if (callers.includes(script)) return [];
  if (callers.length > 8) return [unknownRoute("Its scripts call each other too deeply to follow.")];
  const commands = commandsOf(script);
  const shell = { ...start };
  const routes: Route[] = [];

  const follow = (step: Step): Route[] => {
    if ("unknown" in step) return [unknownRoute(step.unknown)];
    if ("verifies" in step) {
      const holds = step.verifies.includes("$") ? null : checkout.isProject(step.verifies);
      return [{ via: [], conditions: [{ holds, why: `It runs \`ratchet verify\` in ${step.verifies}.` }] }];
    }
    const inner = { folder: step.folder, errexit: step.errexit, pipefail: false };
    return routesOf(checkout, step.script, inner, [...callers, script]);
  };

  for (const [index, command] of commands.entries()) {
    const { words, conditional, within, next } = command;
    const [program, ...rest] = words;
    if (within && !commands.some((other) => other.within !== within && other.words.includes(within))) continue;
    const always = !conditional && !within && commands[index - 1]?.next !== "&&";
    if (program === "exit" && always) break;
    if (program === "set") setOptions(shell, rest);
    // A script that finds its own folder nearly always goes on to the repository's root.
    else if (program === "cd" && !/\$|^-/.test(rest[0] ?? "-")) shell.folder = posix.join(shell.folder, rest[0] ?? "");
    const found = stepOf(checkout, words, shell.folder).flatMap(follow);
    if (found.length === 0) continue;
    const conditions = [failsScript(commands.slice(index), shell)];
    if (conditional) conditions.push({ holds: null, why: "A condition in the script decides whether it runs." });
    if (next === "&") conditions.push({ holds: false, why: "It runs in the background." });
    routes.push(...under(found, conditions, [oneLine(words.join(" "), 100)]));
  }
  return routes;
}

function setOptions(shell: Shell, options: string[]): void {
  for (const [index, option] of options.entries()) {
    const on = option.startsWith("-");
    const named = /^[-+]\w*o$/.test(option) ? options[index + 1] : null;
    if (/^[-+]\w*e/.test(option) || named === "errexit") shell.errexit = on;
    if (named === "pipefail") shell.pipefail = on;
  }
}

/** Whether the first command's failure fails the script. */
function failsScript(commands: Command[], { errexit, pipefail }: Shell): Condition {
  const lost = "The script may go on after `ratchet verify` fails.";
  const end = commands.findIndex(({ next }) => next !== "&&" && next !== "|");
  const [last, ...after] = commands.slice(end);
  if (commands[0]?.next === "|" && !pipefail) return { holds: false, why: "A pipe hides its exit code." };
  if (last?.next === "||") {
    const handler = after.slice(0, after[0]?.words[0] === "echo" ? 2 : 1).map(({ words }) => words.join(" "));
    if (handler.some((text) => /^(exit( [1-9]\d*| \$\?)?|false)$/.test(text))) return { holds: true, why: lost };
    const ignored = /^(true|:|exit 0|echo\b.*)$/.test(handler[0] ?? "");
    return ignored ? { holds: false, why: "Its failure is ignored with `||`." } : { holds: null, why: lost };
  }
  // Even with `set -e`, a shell goes on after a failure in the middle of an `&&` list.
  const stops = errexit && !commands.slice(0, end).some(({ next }) => next === "&&");
  return { holds: stops || after.length === 0 || null, why: lost };
}
