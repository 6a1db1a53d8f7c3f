// Every test file gets an empty home, its own temporary folder and no provider variables.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, vi } from "vitest";

for (const name of Object.keys(process.env)) {
  if (
    /^(ANTHROPIC|OPENAI|CLAUDE|CODEX|XDG|GIT|GITHUB|GH)_|^(CLAUDECODE|HF_TOKEN|CI|FORCE_COLOR)$|^(HTTPS?|NO)_PROXY$/i.test(
      name,
    )
  ) {
    delete process.env[name];
  }
}

// Node reads and parses these at every start, and no test leaves loopback.
delete process.env.NODE_EXTRA_CA_CERTS;

const outer = { ...process.env };
const base = realpathSync(mkdtempSync(join(tmpdir(), "ratchet-test-")));
for (const folder of ["home", "tmp"]) mkdirSync(join(base, folder));
process.env.HOME = join(base, "home");
process.env.TMPDIR = join(base, "tmp");
process.env.GIT_CONFIG_NOSYSTEM = "1";
// The gate's searches miss now and then by design, so each test meets the same order of trials every time.
process.env.RATCHET_SEED ??= "tests";
// Otherwise each commit, merge and fetch starts a second git, and each repository gets a copy of the sample hooks.
const GIT_CONFIG = "[maintenance]\nauto = false\n[receive]\nautogc = false\n[init]\ntemplateDir =\n";
writeFileSync(join(base, "home", ".gitconfig"), GIT_CONFIG);

fc.configureGlobal({ seed: 20261225, numRuns: 200 });

afterAll(() => {
  // The next file runs in this process.
  vi.useRealTimers();
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
  for (const name of Object.keys(process.env)) if (!(name in outer)) delete process.env[name];
  Object.assign(process.env, outer);
  rmSync(base, { recursive: true, force: true });
});
