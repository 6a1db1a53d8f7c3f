import { z } from "zod";
import type { Project } from "../../project/project.js";
import { withLock } from "../../util/lock.js";
import { verified } from "../decisions.js";
import { openGitHub } from "./github.js";
import { ledgerBranch, pullLedger, pushLedger } from "./ledger-branch.js";
import { offer, Published, preview, queuesOf } from "./offer.js";
import { settle } from "./settle.js";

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
