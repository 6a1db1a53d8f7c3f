import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { resolve } from "node:path";

/** Tests run the compiled command. Each run compiles its own copy, so that it is never out of date. */
export default function build(project) {
  const out = resolve(".cache", `test-${process.pid}`);
  execFileSync(process.execPath, ["scripts/build.mjs", out, "--declaration", "false"], {
    stdio: "inherit",
  });
  project.provide("dist", out);
  return () => rmSync(out, { recursive: true, force: true });
}
