import type { Output } from "../../ops/catalogue.js";
import { plural } from "../../util/text.js";
import { blocks, bold, bullets, lines, section } from "../layout.js";

export function view({ dryRun, recorded, pullRequests, ledger }: Output<"publish">): string {
  const entries = pullRequests.map(({ skill, action, title, url, branch, reviewers, notes, body }) =>
    lines(
      `${bold(dryRun ? `would be ${action}` : action)}  ${title ?? skill}`,
      `  ${url ?? branch}${reviewers.length > 0 ? `, for ${reviewers.join(", ")}` : ""}`,
      bullets(notes),
      dryRun && body && `\n${body.trim()}`,
    ),
  );
  const moved = `${plural(ledger.pulled, "file")} fetched, ${ledger.pushed ? "new records" : "nothing"} pushed`;
  return blocks(
    section("Recorded", recorded),
    ...entries,
    entries.length === 0 && "No pull request was opened or changed.",
    dryRun
      ? "Nothing was sent or fetched, so what has been merged or closed is not known."
      : `${ledger.branch}: ${moved}.`,
  );
}
