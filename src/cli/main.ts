import { createRequire } from "node:module";
import { Command, CommanderError } from "commander";
import { GROUPS } from "../ops/catalogue.js";
import type { Entry } from "../ops/operation.js";
import { RatchetError } from "../util/errors.js";
import { reportError } from "./errors.js";
import { overview } from "./overview.js";
import { SERVICES } from "./services.js";

/** Fills in the one command that was named, and gives the function that runs it. */
export type Setup = (command: Command) => (globals: Globals) => Promise<number>;

export interface Globals {
  directory: string;
  json: boolean;
}

/** Only the named command is loaded, so `--help` needs neither zod nor an SDK. */
export async function main(args: string[]): Promise<number> {
  const flags = args.slice(0, args.includes("--") ? args.indexOf("--") : undefined);
  const json = flags.includes("--json");
  const words = flags.filter((arg, index) => !arg.startsWith("-") && flags[index - 1] !== "-C" && arg !== "help");
  let exitCode = 0;

  const program = new Command("ratchet")
    .description("Tests Agent Skills and improves them without letting them get worse.")
    .version(createRequire(import.meta.url)("skill-ratchet/package.json").version)
    .option("-C <dir>", "Run as if started in this folder")
    .option("--json", "Print one JSON document")
    .exitOverride()
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: () => {} });

  try {
    const commands = listCommands();
    const named = [words.slice(0, 2).join(" "), words[0]].find((name) => commands.some((each) => each.name === name));
    for (const { name, group, summary, setup } of commands) {
      const command = commandFor(program, name, group).description(summary);
      if (name !== named) continue;
      const run = (await setup())(command);
      command.action(async () => {
        exitCode = await run({ directory: program.opts().C ?? ".", json });
      });
    }
    if (!flags.includes("--all")) program.helpInformation = () => overview(program.description(), commands);
    await program.parseAsync(args, { from: "user" });
    return exitCode;
  } catch (error) {
    if (!(error instanceof CommanderError)) return reportError(error, json);
    if (error.exitCode === 0) return 0;
    const problem =
      error.code === "commander.help"
        ? "Name a command."
        : error.message.replace(/^error: (.)/, (_all, first: string) => first.toUpperCase());
    return reportError(
      new RatchetError("input", problem.replace(/(?<![.)])(\n|$)/, ". ").trim(), { fix: "See --help." }),
      json,
    );
  }
}

export function listCommands(): { name: string; group: string; summary: string; setup(): Promise<Setup> }[] {
  const operations = Object.entries(GROUPS).flatMap(([group, entries]) =>
    Object.entries<Entry>(entries).map(([name, entry]) => ({
      name,
      group,
      summary: entry.summary,
      setup: async () => (await import("./operation.js")).setupOperation(name, entry),
    })),
  );
  const order = Object.keys(GROUPS);
  return [...operations, ...SERVICES].sort((a, b) => order.indexOf(a.group) - order.indexOf(b.group));
}

/** "ledger verify" is `verify` under `ledger`. A parent that is no command itself is described by its children. */
function commandFor(program: Command, name: string, group: string): Command {
  const [first = "", second] = name.split(" ");
  const parent =
    program.commands.find((command) => command.name() === first) ?? program.command(first).helpGroup(`${group}:`);
  if (second === undefined) return parent;
  const child = parent.command(second);
  if (!parent.description()) parent.summary(parent.commands.map((command) => `${first} ${command.name()}`).join(", "));
  return child;
}
