import { fault, ok } from "../core/call.js";
import type { Role } from "../core/config.js";
import type { Brief, Example, Improver } from "../core/proposal.js";
import { cutMiddle, printable } from "../util/text.js";
import { runProcess } from "../workspace/process.js";
import { textsOf } from "./material.js";
import { replyInText } from "./reply.js";

/** The owner's own program: it gets their environment, and no sandbox. */
export function commandImprover(role: Role, { root }: { root: string }): Improver {
  const command = role.command ?? [];
  return {
    async propose(brief, { signal, meter }) {
      const stopped = fault("aborted", "The improver's command was stopped.");
      if (signal.aborted) return stopped;
      const refusal = await meter.claim();
      if (refusal) return { ok: false, fault: refusal };

      const input = JSON.stringify(inputOf(brief));
      const ran = await runProcess({ command, cwd: root, env: process.env, input, signal });
      if (signal.aborted) return stopped;
      if (ran.startError) {
        return fault(
          "fatal",
          `The improver could not start: ${ran.startError}. Check its \`command\` in ratchet.yaml.`,
        );
      }
      if (ran.exitCode === 0) return ok(replyInText(ran.stdout));
      const end = ran.exitCode === null ? "was killed" : `exited with code ${ran.exitCode}`;
      const said = printable(cutMiddle(ran.stderr.trim(), 1000));
      return fault("outage", `The improver's command ${end}${said ? `: ${said}` : "."}`);
    },
    close: async () => {},
  };
}

/** A public format: add fields, but never rename one. */
function inputOf({ skill, failures, passing, rejected, repair, attempt, neverLoaded, maxEditChars }: Brief) {
  return {
    skill: { name: skill.name, entry: skill.entry, files: textsOf(skill.files), shared: textsOf(skill.shared ?? {}) },
    failures: failures.map(exampleOf),
    passing: passing.map(exampleOf),
    rejected: rejected.map(({ proposal, ...outcome }) => ({ ...proposal, ...outcome })),
    repair: repair && { ...repair.proposal, mended: repair.mended, broke: repair.broke.map(exampleOf) },
    attempt,
    neverLoaded,
    maxEditChars,
  };
}

function exampleOf({ case: item, arm, expected, feedback, transcript, passed, failed }: Example) {
  const { id, input, followUps, tags, applies, files, note, reference } = item;
  const shown = { id, input, followUps, tags, applies, files: textsOf(files), note, reference };
  return { case: shown, arm, expected, feedback, transcript, output: transcript.output, passed, failed };
}
