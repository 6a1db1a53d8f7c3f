import { type BodyOf, type LedgerRecord, recordsOf } from "../../core/record.js";
import { recordText } from "../../core/record-text.js";
import type { Project } from "../../project/project.js";
import { historyOf } from "../../project/queue.js";
import { skillAt } from "../../project/snapshot.js";
import { commitOf, git, lastCommit } from "../../util/git.js";
import { oneLine } from "../../util/text.js";
import { adoptionOf, rejectionOf } from "../decisions.js";
import { type GitHub, MARK, type PullRequest } from "./github.js";

type Publication = LedgerRecord<"publication">;
type Person = { login: string; type?: string } | null | undefined;

/** In the body of a pull request that Ratchet closed, so that its closing is never read as a rejection. */
export const WITHDRAWN = `${MARK} withdrawn -->`;
const REASON_CHARACTERS = 1000;
const MEMBERS = ["OWNER", "MEMBER", "COLLABORATOR"];

/** The pull requests that were open when last seen. */
export function openPublications({ ledger }: Project): Publication[] {
  const latest = new Map(recordsOf(ledger.records(), "publication").map((record) => [record.url, record]));
  return [...latest.values()].filter(({ state }) => state === "open");
}

/** Records what owners have decided on GitHub, and gives a sentence for each thing recorded. */
export async function settle(project: Project, github: GitHub): Promise<string[]> {
  const known = project.ledger.records().length;
  for (const publication of openPublications(project)) {
    const { data: pull } = await github.api.pulls.get({ ...github.repository, pull_number: publication.number });
    if (pull.state === "open") continue;
    const state = await (pull.merged ? recordMerge : recordClosing)(project, github, publication, pull);
    project.ledger.append({ ...publication, state });
  }
  await recordReverts(project);
  return project.ledger.records().slice(known).map(recordText);
}

/** The bytes decide, since a squash or a rebase keeps no commit, and an edit keeps the pull request's number. */
async function recordMerge(
  project: Project,
  github: GitHub,
  { skill, candidates, url }: Publication,
  pull: PullRequest,
): Promise<BodyOf<"publication">["state"]> {
  const commit = pull.merge_commit_sha ?? "";
  if (!(await commitOf(project.root, commit)))
    await git(project.root, ["fetch", "--quiet", "--", github.remote, commit]);
  const version = await versionAt(project, commit, skill);
  const history = historyOf(project);
  const offered = candidates.flatMap((id) => history.verdicts.get(id) ?? []);
  const merged = offered.slice(0, offered.findLastIndex((verdict) => verdict.version === version) + 1);
  if (merged.length === 0) return "edited";
  const stack = merged.filter(({ candidate }) => {
    const decision = history.decisions.get(candidate);
    return decision?.type !== "adopt" || (history.isReverted(decision) && decision.commit !== commit);
  });
  if (stack.length > 0) {
    const words = await wordsOf(github, pull, pull.merged_by);
    project.ledger.append({ ...adoptionOf(project, stack, commit), ...words, pullRequest: url });
  }
  return "merged";
}

async function recordClosing(
  project: Project,
  github: GitHub,
  { skill, candidates, url, number }: Publication,
  pull: PullRequest,
): Promise<BodyOf<"publication">["state"]> {
  const { data: issue } = await github.api.issues.get({ ...github.repository, issue_number: number });
  // A bot that closes old pull requests has decided nothing.
  if (pull.body?.startsWith(WITHDRAWN) || issue.closed_by?.type === "Bot") return "withdrawn";
  const history = historyOf(project);
  const undecided = candidates
    .flatMap((id) => history.verdicts.get(id) ?? [])
    .filter((verdict) => !history.decisions.has(verdict.candidate) && !history.unrecorded.has(verdict));
  if (undecided.length > 0) {
    const words = await wordsOf(github, pull, issue.closed_by);
    project.ledger.append({ ...rejectionOf(project, skill, undecided), ...words, pullRequest: url });
  }
  return "closed";
}

/** An improver is told the reason, so it is the decider's last word, or a member's review, and never a stranger's. */
async function wordsOf(
  { api, repository }: GitHub,
  { number, merged }: PullRequest,
  decider: Person,
): Promise<{ by: string; reason: string }> {
  const comments = await api.paginate(api.issues.listComments, { ...repository, issue_number: number, per_page: 100 });
  const reviews = await api.paginate(api.pulls.listReviews, { ...repository, pull_number: number, per_page: 100 });
  const [agrees, differs] = merged ? ["APPROVED", "CHANGES_REQUESTED"] : ["CHANGES_REQUESTED", "APPROVED"];
  const said = [
    ...comments.map((comment) => ({ ...comment, state: "", at: comment.created_at })),
    ...reviews.map((review) => ({ ...review, at: review.submitted_at ?? "" })),
  ]
    .filter(({ body, state, at }) => at && body?.trim() && !body.startsWith(MARK) && state !== differs)
    .sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
  const word =
    said.findLast(({ user }) => decider && user?.login === decider.login) ??
    said.findLast(({ state, author_association }) => state === agrees && MEMBERS.includes(author_association));
  const silent = `${merged ? "Merged" : "Closed"} pull request ${number} without a comment.`;
  return { by: `@${decider?.login ?? "ghost"}`, reason: oneLine(word?.body ?? silent, REASON_CHARACTERS) };
}

/** Reverting a merged pull request is its rollback. Else the next night would offer the change again. */
async function recordReverts(project: Project): Promise<void> {
  const { root } = project;
  const { rulings } = historyOf(project);
  for (const adoption of new Map(rulings.adoptions.map((each) => [each.skill, each])).values()) {
    const { skill, candidates, baseline, version, commit, hash } = adoption;
    if (!adoption.pullRequest || !commit || !rulings.reverted.has(adoption)) continue;
    const isHere = (await git(root, ["merge-base", commit, "HEAD"], { accept: [1, 128] })).trim() === commit;
    if (!isHere || (await versionAt(project, "HEAD", skill)) !== baseline) continue;
    const { by, reason } = await lastCommit(root, project.skill(skill).path);
    const facts = { skill, candidates, by, reason, baseline: version, version: baseline };
    project.ledger.append({ type: "rollback", ...facts, undoes: hash });
  }
}

export async function versionAt(project: Project, commit: string, name: string): Promise<string | undefined> {
  const skill = project.skills.find((each) => each.name === name);
  return skill && (await skillAt(project, commit, skill.path))?.version;
}
