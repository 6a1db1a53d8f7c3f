/** The commands of a first week. The others are only named, until `--all` asks for them. */
const EVERYDAY =
  /^(demo|init|doctor|prepare|eval|improve|sweep|queue|show|adopt|reject|publish|report|review|transcript|check|status)$/;

interface Listed {
  name: string;
  group: string;
  summary: string;
}

/** The program's own help, on one screen. */
export function overview(description: string, commands: Listed[]): string {
  const row = (left: string, right: string): string => `  ${left.padEnd(12)}${right}`;
  const groups = [...new Set(commands.map(({ group }) => group))].map((group) => {
    const these = commands.filter((command) => command.group === group);
    const told = these.filter(({ name }) => EVERYDAY.test(name));
    const named = new Set(these.filter((command) => !told.includes(command)).map(({ name }) => name.split(" ")[0]));
    const rest = named.size > 0 ? [`  ${told.length > 0 ? "and " : ""}${[...named].join(", ")}`] : [];
    return [`${group}:`, ...told.map(({ name, summary }) => row(name, summary)), ...rest].join("\n");
  });
  return `Usage: ratchet <command> [--json] [-C <dir>]

${description}

${groups.join("\n\n")}

\`ratchet <command> --help\` gives a command's flags, and \`ratchet --help --all\` says what every command does.
To start: ratchet init, then ratchet prepare, then ratchet sweep
`;
}
