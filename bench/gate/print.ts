/** One line of a Markdown table. */
export function line(...cells: (string | number)[]): void {
  console.log(`| ${cells.join(" | ")} |`);
}

export function header(...titles: string[]): void {
  console.log();
  line(...titles);
  console.log(`|${"---|".repeat(titles.length)}`);
}

export const percent = (share: number): string => (100 * share).toFixed(share < 0.01 ? 2 : 1);

/** Names each limit that was missed, and fails the command if any was. */
export function conclude(misses: string[]): void {
  console.log(misses.length === 0 ? "\nEvery limit is met." : `\nMissed: ${misses.join("; ")}.`);
  if (misses.length > 0) process.exitCode = 1;
}

/** The command's first argument, or `usual` without one. */
export function worldsArgument(usual: number): number {
  const worlds = Number(process.argv[2] ?? usual);
  if (Number.isInteger(worlds) && worlds > 0) return worlds;
  console.error(`The number of worlds must be a positive whole number, such as ${usual}.`);
  process.exit(2);
}
