// Compiles src/ into dist/, or into the folder given. Further arguments go to tsc. `npm run typecheck` checks the types.
import { execFileSync } from "node:child_process";
import { chmodSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { bundle } from "./bundle.mjs";

const [out = "dist", ...flags] = process.argv.slice(2);
const tsc = join(dirname(createRequire(import.meta.url).resolve("typescript/package.json")), "bin", "tsc");

rmSync(out, { recursive: true, force: true });
execFileSync(process.execPath, [tsc, "--noCheck", "--outDir", out, ...flags], { stdio: "inherit" });
await bundle(out);
chmodSync(join(out, "cli", "bin.js"), 0o755);
