import type { Output } from "../../ops/catalogue.js";
import { bad, blocks, bold, good, lines } from "../layout.js";
import { nightText } from "./sweep.js";

export function view(demo: Output<"demo">): string {
  const { skills, model, replayed, directory } = demo;
  const queued = skills.flatMap(({ candidates }) => candidates).filter(({ state }) => state === "queued");
  // From a clone, the command is not on the PATH.
  const program = process.env.npm_package_name === "skill-ratchet" ? "npm run -s ratchet --" : "ratchet";
  const command = `${program} -C ${/^[\w./-]+$/.test(directory) ? directory : JSON.stringify(directory)}`;
  return blocks(
    bold(replayed ? `A replay of a recorded run of ${model}` : `A live run of ${model}`),
    ...queued.map(
      ({ id, proposal }) =>
        proposal &&
        lines(
          `The improver's change, ${id}:`,
          proposal.find && bad(`- ${proposal.find}`),
          good(`+ ${proposal.replace}`),
        ),
    ),
    nightText(demo),
    queued.length > 0
      ? lines(
          "The skill has not changed yet. That is your decision:",
          `  ${command} review`,
          `  ${command} show ${queued.at(-1)?.id}`,
        )
      : lines("No change passed the gate this time. See what was tried:", `  ${command} queue --all`),
  );
}
