import { short } from "../util/hash.js";
import { ARMS } from "./evidence.js";
import { percent, spending } from "./format.js";
import type { LedgerRecord } from "./record.js";

/** What a record says, in a sentence. */
export function recordText(record: LedgerRecord): string {
  const versions = (from: string | null, to: string | null): string =>
    `${short(from ?? "none")} to ${short(to ?? "none")}`;
  switch (record.type) {
    case "run":
      return `${record.command}${record.complete ? "" : " (incomplete)"}: ${spending(record.spent)}${record.summary ? `. ${record.summary}` : ""}`;
    case "measurement": {
      const rates = ARMS.filter((arm) => record.arms[arm]).map((arm) => `${arm} ${percent(record.arms[arm]?.mean)}`);
      return `${record.skill} ${short(record.bindings.skill)}: ${rates.join(", ")}; ${record.failing.length} failing`;
    }
    case "verdict":
      return `${record.skill} ${record.candidate}: ${record.verdict}. ${record.reasons[0] ?? ""}`;
    case "loop":
      return `${record.skill}: ${record.outcome}. ${record.handoff?.reason ?? ""}`.trim();
    case "joint":
      return `${record.candidates.map(({ id }) => id).join(", ")} together: ${record.verdict}`;
    case "study":
      return `${record.skill} ${record.kind}: ${record.summary}`;
    case "test":
      return `${record.skill} ${record.file}: ${record.passed} passed, ${record.failed} failed`;
    case "adopt":
      return `${record.by} adopted ${record.candidates.join(", ")}${record.forced ? " against the verdict" : ""}${record.trade ? `, giving up ${record.trade.lost.join(", ")}` : ""} (${record.skill} ${versions(record.baseline, record.version)}): ${record.reason}`;
    case "reject":
      return `${record.by} rejected ${record.candidates.join(", ")} (${record.skill}): ${record.reason}`;
    case "repair":
      return `${record.by} repaired the ledger: ${record.reason}`;
    case "publication":
      return `${record.skill} ${record.candidates.join(", ")}: pull request ${record.number} ${record.state === "edited" ? "was merged with other bytes than were tested, so it adopts no candidate" : `is ${record.state}`}`;
    case "rollback":
      return `${record.by} rolled ${record.skill} back (${versions(record.baseline, record.version)}): ${record.reason}`;
  }
}
