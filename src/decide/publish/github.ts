import type { Octokit, RestEndpointMethodTypes } from "@octokit/rest";
import { proxiedFetch } from "../../model/proxy.js";
import { messageOf, RatchetError } from "../../util/errors.js";
import { git } from "../../util/git.js";

export type PullRequest = RestEndpointMethodTypes["pulls"]["get"]["response"]["data"];

export interface GitHub {
  api: Octokit;
  repository: { owner: string; repo: string };
  /** Git's name for it. */
  remote: string;
}

/** Starts every text of ours, so that it is never taken for a person's. */
export const MARK = "<!-- ratchet";

const TIMEOUT_MS = 60_000;
const FIXES: Record<number, string> = {
  401: "Check GITHUB_TOKEN.",
  403: 'The token needs write access to pull requests. For a workflow\'s own token, also turn on "Allow GitHub Actions to create and approve pull requests" under Settings, Actions, General.',
  404: "Check that the token can see this repository.",
};

export const tokenOf = (): string | undefined => (process.env.GITHUB_TOKEN || process.env.GH_TOKEN)?.trim();

/** Reads the variables that GitHub Actions sets. Elsewhere, the remote's address names the repository. */
export async function openGitHub(root: string, remote = "origin"): Promise<GitHub> {
  const { GITHUB_API_URL, GITHUB_REPOSITORY } = process.env;
  const url = (await git(root, ["config", "--get", `remote.${remote}.url`], { accept: [1] })).trim();
  if (!url)
    throw new RatchetError("input", `Git has no remote called "${remote}".`, { fix: "Name one with --remote." });
  const [, owner, repo] = /([^/:]+)\/([^/]+?)(?:\.git)?\/?$/.exec(GITHUB_REPOSITORY || url) ?? [];
  // The token must not go to a host that is not known to be GitHub.
  if (!owner || !repo || !(GITHUB_API_URL || /(^|[@/.])github\.com[:/]/.test(url))) {
    throw new RatchetError("input", `The remote "${remote}" is not a repository on github.com.`, {
      fix: "For GitHub Enterprise or an SSH alias, set GITHUB_API_URL.",
    });
  }
  const auth = tokenOf();
  if (!auth) throw new RatchetError("input", "GITHUB_TOKEN is not set.", { fix: "`gh auth token` prints one." });

  const { Octokit } = await import("@octokit/rest");
  const api = new Octokit({
    auth,
    ...(GITHUB_API_URL && { baseUrl: GITHUB_API_URL.replace(/\/$/, "") }),
    request: { fetch: proxiedFetch() },
    log: { debug() {}, info() {}, warn() {}, error() {} },
  });
  api.hook.before("request", (options) => {
    options.headers["x-github-api-version"] = "2022-11-28";
    options.request = { ...options.request, signal: AbortSignal.timeout(TIMEOUT_MS) };
  });
  api.hook.error("request", (cause) => {
    const status = "response" in cause ? cause.response?.status : undefined;
    const fix = /rate limit/i.test(cause.message) ? undefined : FIXES[status ?? 0];
    const said = status ? `answered ${status} for ${owner}/${repo}` : "could not be reached";
    throw new RatchetError(fix ? "input" : "incomplete", `GitHub ${said}: ${messageOf(cause).replace(/\.$/, "")}.`, {
      fix: fix ?? "Nothing is lost by running this again.",
      cause,
    });
  });
  return { api, repository: { owner, repo }, remote };
}

/** Two projects in one repository each have their own branches and their own comment. */
export function suffixOf({ root, top }: { root: string; top: string }): string {
  return root.slice(top.length).replace(/[^\w]+/g, "-");
}
