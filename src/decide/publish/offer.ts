import { z } from "zod";
import { accountMarkdown } from "../../candidate/account/markdown.js";
import { commitVersions } from "../../candidate/branch.js";
import { AUTHOR } from "../../candidate/commits.js";
import type { History } from "../../candidate/history.js";
import { isHarmNote } from "../../core/candidate.js";
import type { LedgerRecord, VerdictRecord } from "../../core/record.js";
import type { Skill } from "../../core/skill.js";
import { accountFor } from "../../project/account.js";
import type { Project } from "../../project/project.js";
import { candidatesOf, historyOf } from "../../project/queue.js";
import { rebuilt } from "../../project/stored-changes.js";
import { onProblem } from "../../util/errors.js";
import { git } from "../../util/git.js";
import { groupBy } from "../../util/group.js";
import { CANDIDATES, LEDGER } from "../../util/layout.js";
import { document } from "../../util/markdown.js";
import { oneLine } from "../../util/text.js";
import { type GitHub, MARK } from "./github.js";
import { queueBranch, type Target, tipOf } from "./ledger-branch.js";
import { openPublications, versionAt, WITHDRAWN } from "./settle.js";

const Offer = z.object({
  skill: z.string(),
  /** Oldest first. */
  candidates: z.array(z.string()),
  branch: z.string(),
  title: z.string(),
  body: z.string(),
  reviewers: z.array(z.string()),
});
type Offer = z.infer<typeof Offer>;

export const Published = Offer.partial({ title: true, body: true }).extend({
  /** `left`: nothing could be done, and `notes` says why. */
  action: z.enum(["opened", "updated", "unchanged", "withdrawn", "left"]),
  number: z.number().nullable(),
  url: z.string().nullable(),
  notes: z.array(z.string()),
});
export type Published = z.infer<typeof Published>;

/** One skill, with what it has queued and what was last published of it. */
interface Queue {
  name: string;
  queued: VerdictRecord[];
  last?: LedgerRecord<"publication">;
}

const HOW = "**Merge to adopt. Close to reject,** with a comment that says why: the next attempt is told.";
const EDITED = `${MARK} edited -->\n> [!WARNING]\n> This branch has been edited, so what follows is not about it, and merging it adopts no tested version. \`ratchet propose\` tests an edit.`;

export async function queuesOf(project: Project): Promise<Queue[]> {
  const history = historyOf(project);
  const waiting = [...history.verdicts.values()].filter((verdict) => history.isWaiting(verdict));
  const states = await candidatesOf(project, waiting, history);
  const queued = groupBy(
    // One that does harm by itself is offered only under the changes above it.
    waiting.filter(({ notes }, index) => states[index]?.state === "queued" && !notes.some(isHarmNote)),
    ({ skill }) => [skill],
  );
  const open = new Map(openPublications(project).map((record) => [record.skill, record]));
  const names = new Set([...queued.keys(), ...open.keys()]);
  return [...names].map((name) => ({ name, queued: queued.get(name) ?? [], last: open.get(name) }));
}

/** What publishing would do, as far as this clone's records tell. */
export async function preview(project: Project, queue: Queue): Promise<Published> {
  const { last } = queue;
  const top = topOf(historyOf(project), queue);
  if (!top) return { ...entryOf(project, queue), action: "withdrawn" };
  const offer = await offerOf(project, top);
  const action = !last ? "opened" : last.candidates.join() === offer.candidates.join() ? "unchanged" : "updated";
  return { ...entryOf(project, queue), ...offer, action };
}

/** Brings one skill's pull request in line with its queue. What a person has pushed to it is never overwritten. */
export async function offer(target: Target, github: GitHub, tip: string, queue: Queue): Promise<Published> {
  const { project, remote, base } = target;
  const { api, repository } = github;
  const { root, ledger } = project;
  const { name, queued, last } = queue;
  const branch = queueBranch(project, name);
  const [pull] = (await api.pulls.list({ ...repository, state: "open", head: `${repository.owner}:${branch}` })).data;
  const entry = { ...entryOf(project, queue), number: pull?.number ?? null, url: pull?.html_url ?? null };
  const leave = (why: string): Published => ({ ...entry, action: "left", notes: [why] });
  const rewrite = (fields: { title?: string; body: string; state?: "closed" }) =>
    api.pulls.update({ ...repository, pull_number: pull?.number ?? 0, ...fields });

  const history = historyOf(project);
  const head = await tipOf(target, branch);
  const held = pull && head ? await versionAt(project, head, name) : undefined;
  const isTheirs = pull && head && !(await isOurs(root, head));
  if (isTheirs && ![...history.verdicts.values()].some(({ version }) => version === held)) {
    if (!pull.body?.startsWith(EDITED)) await rewrite({ body: document(EDITED, pull.body) });
    return leave("Someone has edited its branch, so merging it adopts no tested version.");
  }

  const top = isTheirs ? queued.find(({ version }) => version === held) : topOf(history, queue);
  if (!top) {
    if (!pull) return leave("Nothing is queued.");
    const verdict = history.verdicts.get(last?.candidates.at(-1) ?? "");
    if ((!verdict || history.isWaiting(verdict)) && (await differsFrom(root, tip)))
      return leave(`It is not queued here, but these files are not those of ${remote}/${base}.`);
    const why = "Ratchet withdrew this: it was decided elsewhere, or what it was tested with has changed.";
    await rewrite({ state: "closed", body: document(WITHDRAWN, `**${why}** Closing it was no rejection.`, pull.body) });
    if (last) ledger.append({ ...last, state: "withdrawn" });
    return { ...entry, action: "withdrawn" };
  }

  const active = project.skill(name);
  if ((await versionAt(project, tip, name)) !== active.version)
    return leave(`${name} is not the same here as on ${remote}/${base}. Push or pull first.`);
  const offered = await offerOf(project, top);
  const { title, body, candidates } = offered;
  const isRecorded = last?.candidates.join() === candidates.join();
  const pushes = held !== top.version || (last && !isRecorded && !isTheirs);
  if (pushes) {
    const commit = await commitVersions(
      root,
      tip,
      active,
      versionsOf(project, active, history.pending(top, active.version)),
    );
    const ref = `refs/heads/${branch}`;
    await git(root, ["push", "--quiet", `--force-with-lease=${ref}:${head ?? ""}`, "--", remote, `${commit}:${ref}`]);
  }
  const isCurrent = !pushes && pull?.title === title && pull.body?.trim() === body.trim();
  if (pull && !isCurrent) await rewrite({ title, body });
  const { number, html_url: url } =
    pull ?? (await api.pulls.create({ ...repository, base, head: branch, title, body })).data;
  if (last?.url !== url || !isRecorded)
    ledger.append({ type: "publication", skill: name, candidates, number, url, state: "open" });

  const rest = queued.filter(({ candidate }) => !candidates.includes(candidate)).map(({ candidate }) => candidate);
  const notes = [
    ...(pushes ? await askReviewers(github, number, offered.reviewers) : []),
    ...(rest.length > 0 ? [`Also queued, and not in it: ${rest.join(", ")}.`] : []),
  ];
  return { ...offered, action: !pull ? "opened" : isCurrent ? "unchanged" : "updated", number, url, notes };
}

/** What reviewers are already reading stays, with whatever builds on it. */
function topOf(history: History, { queued, last }: Queue): VerdictRecord | undefined {
  const published = last?.candidates.at(-1);
  const continues = (top: VerdictRecord): boolean =>
    history.stack(top).some(({ candidate }) => candidate === published);
  return queued.findLast(continues) ?? queued.at(-1);
}

function entryOf(project: Project, { name, last }: Queue): Omit<Published, "action"> {
  const { candidates = [], number = null, url = null } = last ?? {};
  return { skill: name, candidates, branch: queueBranch(project, name), reviewers: [], number, url, notes: [] };
}

async function offerOf(project: Project, top: VerdictRecord): Promise<Offer> {
  const history = historyOf(project);
  const skill = project.skill(top.skill);
  const account = await accountFor(project, top, { hideHeldout: true, history });
  return {
    skill: skill.name,
    candidates: history.pending(top, skill.version).map(({ candidate }) => candidate),
    branch: queueBranch(project, skill.name),
    title: oneLine(`${skill.name}: ${account.summary}`, 200),
    body: document(HOW, accountMarkdown(account, { commands: false }).trim()),
    // CODEOWNERS may name an address, which GitHub takes for no reviewer.
    reviewers: project.owners(skill).filter((owner) => !owner.includes("@", 1)),
  };
}

/** A model's words stay out of the commits, where "fixes #1" would close an issue. */
function versionsOf({ ledger }: Project, active: Skill, stack: VerdictRecord[]): { skill: Skill; message: string }[] {
  let skill = active;
  return stack.map((step) => {
    skill = rebuilt(ledger, skill, step);
    return { skill, message: `Improve ${step.skill} with ${step.candidate}\n` };
  });
}

/** One at a time, since GitHub refuses a whole list for one name, such as the token's own. */
async function askReviewers({ api, repository }: GitHub, pull_number: number, owners: string[]): Promise<string[]> {
  const notes: string[] = [];
  for (const owner of owners) {
    const [user = "", team] = owner.replace(/^@/, "").split("/");
    const asked = team ? { team_reviewers: [team] } : { reviewers: [user] };
    const refused = onProblem(({ problem }) => notes.push(`${owner} was not asked to review. ${problem}`));
    await api.pulls.requestReviewers({ ...repository, pull_number, ...asked }).catch(refused);
  }
  return notes;
}

async function isOurs(root: string, commit: string): Promise<boolean> {
  return (await git(root, ["log", "-1", "--format=%ce", commit])).trim() === AUTHOR.GIT_COMMITTER_EMAIL;
}

async function differsFrom(root: string, commit: string): Promise<boolean> {
  const paths = ["--", ".", `:(exclude)${LEDGER}`, `:(exclude)${CANDIDATES}`];
  return (await git(root, ["diff", "--name-only", commit, ...paths], { env: { GIT_OPTIONAL_LOCKS: "0" } })) !== "";
}
