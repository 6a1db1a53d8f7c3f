// Every test file gets an empty home, its own temporary folder and no provider variables.
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll } from "vitest";

for (const name of Object.keys(process.env)) {
  if (
    /^(ANTHROPIC|OPENAI|CLAUDE|CODEX|XDG|GIT|GITHUB|GH)_|^(CLAUDECODE|HF_TOKEN|CI|FORCE_COLOR)$|^(HTTPS?|NO)_PROXY$/i.test(
      name,
    )
  ) {
    delete process.env[name];
  }
}

const outer = process.env.TMPDIR;
const base = realpathSync(mkdtempSync(join(tmpdir(), "ratchet-test-")));
for (const folder of ["home", "tmp"]) mkdirSync(join(base, folder));
process.env.HOME = join(base, "home");
process.env.TMPDIR = join(base, "tmp");
process.env.GIT_CONFIG_NOSYSTEM = "1";

fc.configureGlobal({ seed: 20261225, numRuns: 200 });

afterAll(() => {
  if (outer === undefined) delete process.env.TMPDIR;
  else process.env.TMPDIR = outer;
  rmSync(base, { recursive: true, force: true });
});
