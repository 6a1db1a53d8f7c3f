import type { Transcript } from "../../core/agent.js";
import { type Fault, tokensOf } from "../../core/call.js";
import { withoutSecrets } from "../../model/key.js";
import { cutMiddle, oneLine, printable } from "../../util/text.js";
import type { ProcessResult } from "../../workspace/process.js";
import { startFailure } from "../../workspace/start-failure.js";
import { AT_LIMIT, limitFault, NO_LOGIN } from "../complaints.js";
import type { Account, Cli } from "./cli.js";
import type { Reply } from "./reply.js";

/** A stream can carry this news after a status of 200, where the relay does not look. */
const NO_CREDIT = /quota exceeded|usage limit|credit balance/i;
const OTHER_RELEASE = /unknown option|unexpected argument|error loading config|unknown (configuration )?field/i;

/** How a trial ended, or why it has no result. `failure` is why the latest model call failed, if it did. */
export function endOf(
  cli: Cli,
  ran: ProcessResult,
  account: Account,
  replies: Reply[],
  failure: string | null,
): Transcript["end"] | Fault {
  const missing = startFailure(ran);
  if (missing) return fatal(`${cli.name} cannot start: ${missing} Install ${cli.package}, or set \`command\`.`);

  // A built-in command, such as /help, answers with no model, and that is not the agent's work.
  const noModel = replies.length === 0 && account.usage && tokensOf(account.usage) === 0;
  const end = replies.at(-1)?.stop ?? account.end;
  if (end && end !== "failed" && !noModel && !failure) return end;

  // Events hold what the model and its commands said, which must not be taken for the CLI's own complaint.
  const plainLines = ran.stdout.split("\n").filter((line) => !line.startsWith("{"));
  const words = account.output || `${ran.stderr}\n${plainLines.join("\n")}`.trim();
  const text = withoutSecrets(words, cli.destination).replace(/127\.0\.0\.1:\d+\/\w+/g, "relay");
  const said = printable(oneLine(cutMiddle(text, 400), 400));
  if (AT_LIMIT.test(text)) return limitFault(cli.name, said);
  if (failure) return { kind: "outage", message: failure };
  if (NO_LOGIN.test(text)) return fatal(`${cli.name} is not logged in: ${said}`);
  if (NO_CREDIT.test(text)) return fatal(`${cli.name} has used up its quota or credit: ${said}`);
  if (replies.length === 0 && OTHER_RELEASE.test(text)) {
    return fatal(`${cli.name} does not take the settings that it was given. Use a tested release. It said: ${said}`);
  }
  const ending = ran.exitCode === null ? "was killed" : `exited with code ${ran.exitCode}`;
  return { kind: "outage", message: `${cli.name} ${ending} and gave no model's answer${said ? `: ${said}` : "."}` };
}

function fatal(message: string): Fault {
  return { kind: "fatal", message };
}
