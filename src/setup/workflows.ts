import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Config, Role } from "../core/config.js";
import { keyVariableOf } from "../model/key.js";
import { variablesIn } from "../model/variables.js";
import { packageRoot } from "../util/layout.js";

/** The releases that Ratchet is tested with. A verdict is not bound to the CLI's, so it must not move by itself. */
const CLIS: Partial<Record<Role["provider"], string>> = {
  "claude-code": "@anthropic-ai/claude-code@2.1.358",
  codex: "@openai/codex@0.177.3",
};
const PACKAGE = ".github/ratchet/skill-ratchet.tgz";

const expression = (text: string): string => `\${{ ${text} }}`;

/** The secrets that the config's roles need. */
export function secretsOf(config: Config): string[] {
  const inHeaders = ({ headers = {} }: Role): string[] => Object.values(headers).flatMap(variablesIn);
  return [...new Set(rolesOf(config).flatMap((role) => [keyOf(role) ?? [], inHeaders(role)].flat()))];
}

/** By path from the top of the git repository. `folder` is where ratchet.yaml is, from there. */
export function githubWorkflows(config: Config, folder: string): Record<string, string | Buffer> {
  const secrets = secretsOf(config).map(secretLine).join("");
  const roles = rolesOf(config);
  const clis = [...new Set(roles.flatMap((role) => CLIS[role.provider] ?? []))].map((name) => ` ${name}`).join("");
  const start = `    runs-on: ubuntu-latest
    timeout-minutes: ${Math.ceil(config.budget.minutes) + 30}${folder === "." ? "" : `\n    defaults:\n      run:\n        working-directory: ${JSON.stringify(folder)}`}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false
      - name: Install Ratchet
        # Outside the repository, so that its own package.json and package manager play no part.
        working-directory: ${expression("runner.temp")}
        run: npm install --global "$GITHUB_WORKSPACE/${PACKAGE}"${clis}
      - name: Fetch the ledger, and record what was merged or closed
        env:
          GITHUB_TOKEN: ${expression("github.token")}
        run: ratchet publish --sync --base "$BASE"`;
  const codex = roles.find((role) => role.provider === "codex" && role.login);
  const key = codex && keyOf(codex);
  const login = `
      - name: Log Codex in
        env:${secretLine(key ?? "")}
        run: printenv ${key} | codex login -c cli_auth_credentials_store=file --with-api-key`;
  const toSpend = `${start}
      - name: Install the sandbox
        run: |
          sudo apt-get update -q && sudo apt-get install -qy bubblewrap
          sudo sysctl --ignore kernel.apparmor_restrict_unprivileged_userns=0${key ? login : ""}`;
  const summary = `      - name: Summary
        if: always()
        run: if [ -f "$RUNNER_TEMP/ratchet.md" ]; then cat "$RUNNER_TEMP/ratchet.md" >> "$GITHUB_STEP_SUMMARY"; fi`;
  const trusted =
    "github.event.pull_request.head.repo.full_name == github.repository && github.actor != 'dependabot[bot]'";

  const nightly = `name: Ratchet nightly
on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
concurrency: ratchet-nightly
permissions:
  contents: write
  pull-requests: write
env:
  BASE: ${expression("github.ref_name")}
jobs:
  sweep:
${toSpend}
      - name: Sweep${secrets && `\n        env:${secrets}`}
        run: ratchet sweep --markdown "$RUNNER_TEMP/ratchet.md"
      # Evidence has been paid for, so it is published however the sweep ended. Nothing is pushed to this branch.
      - name: Publish
        if: always()
        env:
          # With a token of your own, the pull requests start your other workflows, and teams can be asked to review.
          GITHUB_TOKEN: ${expression("secrets.RATCHET_TOKEN || github.token")}
        run: ratchet publish --base "$BASE"
${summary}
`;
  const onFork = `
      - name: Say what is not checked
        if: ${expression(`!cancelled() && !(${trusted})`)}
        run: echo "::warning::This pull request gets no secrets, so no model has tested its skills. To test them, push it to a branch of this repository."`;
  const check = `name: Ratchet check
on: pull_request
concurrency:
  group: ratchet-check-${expression("github.ref")}
  cancel-in-progress: true
permissions:
  contents: read
  pull-requests: write
env:
  BASE: ${expression("github.base_ref")}
jobs:
  verify:
${start}
      - name: Verify
        run: ratchet verify --base "origin/$BASE"${secrets && onFork}
  check:${secrets && `\n    if: ${trusted}`}
${toSpend}
      - name: Check the changed skills
        env:
          GITHUB_TOKEN: ${expression("github.token")}${secrets}
        run: ratchet check --base "origin/$BASE" --comment --markdown "$RUNNER_TEMP/ratchet.md"
${summary}
`;
  return {
    ".github/workflows/ratchet-nightly.yml": nightly,
    ".github/workflows/ratchet-check.yml": check,
    [PACKAGE]: packedRatchet(),
    // The usual .gitignore for Node leaves tarballs out.
    [`${dirname(PACKAGE)}/.gitignore`]: "!*.tgz\n",
  };
}

/** Ratchet is on no registry and a fork gets no variables, so the repository carries the release that it runs. */
function packedRatchet(): Buffer {
  const root = packageRoot();
  const { files } = JSON.parse(readFileSync(join(root, "package.json"), "utf8")) as { files: string[] };
  const paths = ["package.json", "LICENSE", ...files].filter((name) => existsSync(join(root, name)));
  const inFolder = paths.map((name) => `${basename(root)}/${name}`);
  // macOS would add a file of attributes beside each one.
  const env = { ...process.env, COPYFILE_DISABLE: "1" };
  return execFileSync("tar", ["-czf", "-", ...inFolder], { cwd: dirname(root), env, maxBuffer: Infinity });
}

function keyOf(role: Role): string | undefined {
  if (role.login && role.provider === "claude-code") return "CLAUDE_CODE_OAUTH_TOKEN";
  return keyVariableOf(role.login ? { ...role, baseUrl: undefined } : role);
}

function secretLine(name: string): string {
  return `\n          ${name}: ${expression(`secrets.${name}`)}`;
}

function rolesOf({ agent, improver, judge }: Config): Role[] {
  return [agent, improver, judge].flatMap((role) => role ?? []);
}
