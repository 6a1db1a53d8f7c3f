import { join } from "node:path";
import type { BodyOf } from "../core/record.js";
import { writeAtomic } from "../util/files.js";
import { CANDIDATES } from "../util/layout.js";
import { document, fenced } from "../util/markdown.js";
import { accountOf } from "./account/account.js";
import { accountMarkdown } from "./account/markdown.js";

/**
 * Writes `candidates/<id>/`, for people to read. Nothing is ever read back from it: the ledger is the source.
 * It is committed where any agent can read it, so it says nothing of a held-out case.
 */
export function writeFolder(root: string, verdict: BodyOf<"verdict">): void {
  const account = accountOf({
    verdict,
    now: null,
    below: [],
    conflicts: [],
    run: null,
    transcript: () => null,
    hidden: [],
  });
  const files = {
    "change.patch": verdict.detail.patch,
    "reason.md": document(`# Why the ${verdict.author} proposed ${verdict.candidate}`, fenced(account.why)),
    "evidence.md": accountMarkdown(account),
  };
  for (const [name, text] of Object.entries(files)) writeAtomic(join(root, CANDIDATES, verdict.candidate, name), text);
}
