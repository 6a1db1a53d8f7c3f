import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { Emit } from "../../core/events.js";
import { Project } from "../../project/project.js";
import { RatchetError } from "../../util/errors.js";
import { GitError } from "../../util/git.js";
import { withLock } from "../../util/lock.js";
import { plural } from "../../util/text.js";
import { verified } from "../decisions.js";
import { openGitHub, tokenOf } from "./github.js";
import { ledgerBranch, publishedRecords, pullLedger, pushLedger } from "./ledger-branch.js";
import { offer, Published, preview, queuesOf } from "./offer.js";
import { openPublications, settle } from "./settle.js";

export const Publishing = z.object({
  dryRun: z.boolean(),
  /** What had been decided on GitHub, in sentences. */
  recorded: z.array(z.string()),
  pullRequests: z.array(Published),
  ledger: z.object({ branch: z.string(), pulled: z.number(), pushed: z.boolean() }),
});
export type Publishing = z.infer<typeof Publishing>;

interface Request {
  remote: string;
  base?: string;
  sync: boolean;
  dryRun: boolean;
}

/** Takes in what was decided on GitHub, offers what is queued, and sends the ledger. */
export async function publish(opened: Project, { remote, base, sync, dryRun }: Request): Promise<Publishing> {
  const ledger = { branch: ledgerBranch(opened), pulled: 0, pushed: false };
  const result: Publishing = { dryRun, recorded: [], pullRequests: [], ledger };
  if (dryRun) {
    for (const queue of sync ? [] : await queuesOf(opened)) result.pullRequests.push(await preview(opened, queue));
    return result;
  }

  const github = await openGitHub(opened.root, remote);
  return withLock(opened.root, "publish", "publishing", async () => {
    const branch = base ?? (await github.api.repos.get(github.repository)).data.default_branch;
    const { tip, pulled } = await pullLedger({ project: opened, remote, base: branch });
    ledger.pulled = pulled.length;
    const project = await verified(opened);
    const target = { project, remote, base: branch };
    try {
      result.recorded = await settle(project, github);
      for (const queue of sync ? [] : await queuesOf(project))
        result.pullRequests.push(await offer(target, github, tip, queue));
    } finally {
      // Evidence has been paid for, so it is sent whatever GitHub answered.
      ledger.pushed = !sync && (await pushLedger(target, tip));
    }
    return result;
  });
}

/**
 * For the start of a night, which must neither pay again for a published one nor build on a change that was turned down.
 * Gives the project with what has come in. It never stops the night, and contacts nobody where nothing was published.
 */
export async function settlePullRequests(project: Project, emit: Emit): Promise<Project> {
  const note = (message: string, level: "info" | "warning" = "info"): void => emit({ type: "note", level, message });
  const [open, published] = [openPublications(project).length, await publishedRecords(project, "origin")];
  if (open + published.length === 0) return project;
  if (!tokenOf()) {
    if (published.some((file) => !existsSync(join(project.root, file))))
      note("Published records are missing here. Set GITHUB_TOKEN, or work may be paid for twice.", "warning");
    else if (open > 0) note(`${plural(open, "pull request")} still stood open at the last \`ratchet publish\`.`);
    return project;
  }
  try {
    for (const line of (await publish(project, { remote: "origin", sync: true, dryRun: false })).recorded) note(line);
  } catch (error) {
    if (!(error instanceof RatchetError || error instanceof GitError)) throw error;
    note(`Merged and closed pull requests were not looked for. ${error.message}`, "warning");
  }
  return new Project(project, project.config);
}
