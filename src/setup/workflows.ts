import type { Config, Role } from "../core/config.js";

const KEYS: Partial<Record<Role["provider"], string>> = {
  anthropic: "ANTHROPIC_API_KEY",
  "claude-code": "ANTHROPIC_API_KEY",
  openai: "OPENAI_API_KEY",
  codex: "OPENAI_API_KEY",
};
const CLIS: Partial<Record<Role["provider"], string>> = {
  "claude-code": "@anthropic-ai/claude-code",
  codex: "@openai/codex",
};

const expression = (text: string): string => `\${{ ${text} }}`;

/** The secrets that the config's roles need. */
export function secretsOf(config: Config): string[] {
  const keyOf = (role: Role): string | undefined =>
    role.login && role.provider === "claude-code"
      ? "CLAUDE_CODE_OAUTH_TOKEN"
      : (role.apiKeyEnv ?? (role.baseUrl ? undefined : KEYS[role.provider]));
  return [...new Set(rolesOf(config).flatMap((role) => keyOf(role) ?? []))];
}

/** By path from the top of the git repository. `folder` is where ratchet.yaml is, from there. */
export function githubWorkflows(config: Config, folder: string): Record<string, string> {
  const secrets = secretsOf(config)
    .map((name) => `\n          ${name}: ${expression(`secrets.${name}`)}`)
    .join("");
  const clis = [...new Set(rolesOf(config).flatMap((role) => CLIS[role.provider] ?? []))]
    .map((name) => ` ${name}`)
    .join("");
  const start = `    runs-on: ubuntu-latest
    timeout-minutes: ${Math.ceil(config.budget.minutes) + 30}${folder === "." ? "" : `\n    defaults:\n      run:\n        working-directory: ${JSON.stringify(folder)}`}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: Install Ratchet and its sandbox
        env:
          # A repository variable: the tarball URL, path or pinned package that you install Ratchet from.
          RATCHET_PACKAGE: ${expression("vars.RATCHET_PACKAGE")}
        run: |
          npm install --global "\${RATCHET_PACKAGE:?Set the repository variable RATCHET_PACKAGE}"${clis}
          sudo apt-get update -q && sudo apt-get install -qy bubblewrap
          sudo sysctl --ignore kernel.apparmor_restrict_unprivileged_userns=0`;
  const summary = `cat "$RUNNER_TEMP/ratchet.md" >> "$GITHUB_STEP_SUMMARY"`;

  const nightly = `name: Ratchet nightly
on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
concurrency: ratchet-nightly
permissions:
  contents: write
jobs:
  sweep:
${start}
      - name: Sweep${secrets && `\n        env:${secrets}`}
        run: ratchet sweep --markdown "$RUNNER_TEMP/ratchet.md"
      # Evidence has been paid for, so it is pushed however the sweep ended. No skill changes here.
      - name: Push the evidence
        if: always()
        run: |
          if [ -f "$RUNNER_TEMP/ratchet.md" ]; then ${summary}; fi
          git config user.name "Ratchet"
          git config user.email "ratchet@localhost"
          for folder in ledger candidates; do
            if [ -d "$folder" ]; then git add "$folder"; fi
          done
          if git diff --cached --quiet; then exit 0; fi
          git commit --quiet --message "Record the nightly sweep"
          git pull --rebase --quiet
          git push origin HEAD 'refs/heads/ratchet/*:refs/heads/ratchet/*'
`;
  const check = `name: Ratchet check
on: pull_request
permissions:
  contents: read
jobs:
  check:
${start}
      - name: Verify
        run: ratchet verify
      - name: Check the changed skills
        if: ${expression("!cancelled()")}
        env:
          BASE: ${expression("github.base_ref")}${secrets}
        run: ratchet check --base "origin/$BASE" --markdown "$RUNNER_TEMP/ratchet.md"
      - name: Summary
        if: always()
        run: if [ -f "$RUNNER_TEMP/ratchet.md" ]; then ${summary}; fi
`;
  return { ".github/workflows/ratchet-nightly.yml": nightly, ".github/workflows/ratchet-check.yml": check };
}

function rolesOf({ agent, improver, judge }: Config): Role[] {
  return [agent, improver, judge].flatMap((role) => role ?? []);
}
