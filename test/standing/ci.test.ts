import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { anyOf } from "../../src/standing/ci/gate.js";
import { githubGates } from "../../src/standing/ci/github.js";
import { gitlabGates } from "../../src/standing/ci/gitlab.js";
import { workflow } from "../status/support.js";

const checkout = (files) => ({ read: (path) => files[path] ?? null, isProject: (folder) => folder === "." });
const verdict = (gates) => anyOf(gates.map((gate) => gate.judge("skills/a/SKILL.md").enforces));
const github = (text, files = {}) => verdict(githubGates(checkout({ "ci.yml": text, ...files }), "ci.yml"));
const gitlab = (text, files = {}) => verdict(gitlabGates(checkout({ ".gitlab-ci.yml": text, ...files })));

const FILES = {
  "package.json": JSON.stringify({
    scripts: {
      check: "npm run lint && npm run skills",
      skills: "ratchet verify",
      ratchet: "node dist/cli/bin.js",
      verify: "tsc",
      lint: "biome ci",
      loop: "npm run loop",
      test: "vitest",
      posttest: "ratchet verify",
    },
  }),
  ".ci/run": '#!/usr/bin/env bash\nset -euo pipefail\ncd "$(dirname "$0")/.."\nnode dist/cli/bin.js verify\necho ok\n',
  "lax.sh": "ratchet verify\necho ok\n",
  "main.sh": "set -e\nmain() {\n  ratchet verify\n}\nmain\n",
  "dead.sh": "set -e\nunused() {\n  ratchet verify\n}\nexit 0\nratchet verify\n",
  "check.py": 'run(["ratchet", "verify"])',
  Makefile: "all: skills\nskills:\n\t@npx skill-ratchet verify\nlax:\n\t-ratchet verify\nlint:\n\tbiome ci\n",
  justfile: "skills:\n    ratchet verify\n",
};

describe("what a job runs", () => {
  const runs = (script) => github(workflow(script), FILES);

  it.each([
    "ratchet verify",
    "npx --yes skill-ratchet@0.1.0 verify --json > out.json 2>&1",
    "npx -p skill-ratchet ratchet -C . verify",
    "NO_COLOR=1 ./node_modules/.bin/ratchet \\\n  verify",
    "pnpm exec ratchet verify",
    "yarn ratchet verify",
    "npm ci && npm run --silent check",
    "npm run ratchet -- verify",
    "npm test",
    "npx run-s lint skills",
    "bash .ci/run",
    "./.ci/run",
    "bash -e lax.sh",
    "sh main.sh",
    "sh -c 'ratchet verify'",
    "ratchet verify || exit 1",
    "set -o pipefail\nratchet verify | tee log",
    "make",
    "just skills",
  ])("enforces: %j", (script) => expect(runs(script)).toBe(true));

  it.each([
    "echo ratchet verify",
    'echo "a; ratchet verify"',
    "# ratchet verify",
    "cat <<EOF\nratchet verify\nEOF",
    "ratchet ledger verify",
    "ratchet receipt verify r.json",
    "ratchet verify --help",
    "ratchet status",
    "ratchet verify || true",
    "ratchet verify | tee log",
    "ratchet verify &",
    "ratchet -C other verify",
    "cd other && ratchet verify",
    "npm run verify",
    "npm run loop",
    "npx npm-run-all --parallel lint verify",
    "npm install skill-ratchet",
    "sh dead.sh",
    "make lax lint",
  ])("does not enforce: %j", (script) => expect(runs(script)).toBe(false));

  it.each([
    "bash absent.sh",
    "$CHECK",
    "bash lax.sh",
    "python3 check.py",
    "docker run image ratchet verify",
    'if [ -n "$X" ]; then ratchet verify; fi',
  ])("is unknown: %j", (script) => expect(runs(script)).toBe(null));

  it("gets past a quote that is never closed", () => {
    expect(runs(`echo "${"$(a)".repeat(60)}`)).toBe(false);
  });

  it("never finds a gate in a script that does not name the command", () => {
    const words = fc.constantFrom(
      ..."ratchet npm run bash make cd set if fi { } ( ) && || | ; ' \" \\ $( # <<E E -c \n".split(" "),
    );
    fc.assert(fc.property(fc.array(words, { maxLength: 30 }), (script) => github(workflow(script.join(" "))) !== true));
  });
});

describe("GitHub Actions", () => {
  it.each([
    ["pull_request", true],
    ["{ push: { paths: ['skills/**'] } }", true],
    ["{ push: { paths: ['**.md'] } }", true],
    ["{ push: { paths: ['skills/*'] } }", false],
    ["{ push: { paths: ['skills/**', '!skills/a/**'] } }", false],
    ["{ push: { paths: ['!skills/a/**', 'skills/**'] } }", true],
    ["{ push: { paths-ignore: ['**/*.md'] } }", false],
    ["{ push: { paths-ignore: ['docs/**'] } }", true],
    ["{ push: { paths: ['src/**'] }, pull_request: {} }", true],
    ["{ push: { tags: ['v*'] } }", false],
    ["{ pull_request: { types: [closed] } }", false],
    ["[schedule, workflow_dispatch]", false],
    ["{ push: { paths: ['[z'] } }", null],
  ])("on: %s gives %s", (on, expected) => expect(github(workflow("ratchet verify", on))).toBe(expected));

  const job = (fields, others = {}) => JSON.stringify({ on: "push", jobs: { skills: fields, ...others } });
  const steps = [{ run: "ratchet verify" }];

  it.each([
    [{ name: "ratchet verify", steps: [{ name: "ratchet verify", run: "true" }] }, false],
    [{ if: false, steps }, false],
    [{ if: "github.event_name == 'push'", steps }, true],
    [{ if: "github.event_name == 'schedule'", steps }, false],
    [{ if: "needs.changes.outputs.skills", steps }, null],
    [{ needs: "off", steps }, false],
    [{ steps: [{ run: "ratchet verify", "continue-on-error": true }] }, false],
    [{ defaults: { run: { "working-directory": "other" } }, steps }, false],
    [{ uses: "./called.yml" }, true],
    [{ uses: "other/repo/.github/workflows/a.yml@v1" }, null],
    [{ steps: [{ uses: "./action" }] }, true],
    [{ steps: [{ uses: "actions/checkout@v4" }] }, false],
  ])("the job %j gives %s", (fields, expected) => {
    const files = { "called.yml": job({ steps }), "action/action.yml": JSON.stringify({ runs: { steps } }) };
    expect(github(job(fields, { off: { if: false } }), files)).toBe(expected);
  });

  it("is unknown for a workflow that is not YAML", () => expect(github("jobs: [")).toBe(null));
});

describe("GitLab CI", () => {
  it.each([
    ["", true],
    ["rules: [{ changes: ['skills/**/*'] }]", true],
    ["rules: [{ changes: { paths: ['src/**/*'] } }]", false],
    ["rules: [{ changes: ['skills/**'] }]", false],
    ["rules: [{ changes: ['skills/**/*'], when: never }, { when: always }]", false],
    ["rules: [{ if: '$CI_PIPELINE_SOURCE == \"merge_request_event\"' }]", true],
    ["rules: [{ if: '$CI_PIPELINE_SOURCE == \"schedule\"' }]", false],
    ["rules: [{ if: $NIGHTLY }]", null],
    ["only: { changes: ['skills/a/*'] }", true],
    ["except: { changes: ['**/*.md'] }", false],
    ["only: [tags]", false],
    ["when: manual", false],
    ["allow_failure: true", false],
  ])("%j gives %s", (more, expected) => {
    expect(gitlab(`skills:\n  script: [ratchet verify]\n  ${more}\n`)).toBe(expected);
  });

  it("follows includes, extends and references, and runs no template by itself", () => {
    const files = { "base.yml": ".base:\n  script: [ratchet verify]\n" };
    expect(gitlab("include: /base.yml\n", files)).toBe(false);
    expect(gitlab("include: { local: base.yml }\nskills: { extends: .base }\n", files)).toBe(true);
    expect(gitlab("include: base.yml\nskills:\n  script:\n    - !reference [.base, script]\n", files)).toBe(true);
    expect(gitlab("include: { project: a/b, file: c.yml }\n")).toBe(null);
  });
});
