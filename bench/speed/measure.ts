import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";

export const RATCHET = resolve(process.env.RATCHET_BIN ?? "dist/cli/bin.js");
export const MACHINE = `Node ${process.versions.node}, ${cpus().length} cores of ${cpus()[0]?.model}`;

const scratch = mkdtempSync(join(tmpdir(), "ratchet-bench-"));
process.on("exit", () => process.env.KEEP || rmSync(scratch, { recursive: true, force: true }));

export interface Cost {
  wall: number;
  cpu: number;
  mebibytes: number;
  stdout: string;
}

export function folderWith(files: Record<string, string>): string {
  const root = mkdtempSync(join(scratch, "run-"));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  return root;
}

/** No key and no setting of the user's reaches a program under test. */
export const CLEAN_ENV = { PATH: `${dirname(process.execPath)}:${process.env.PATH}`, HOME: folderWith({}) };

export function commitAll(root: string): string {
  const identity = ["-c", "user.name=Bench", "-c", "user.email=bench@localhost", "-c", "gc.auto=0"];
  for (const args of [
    ["init", "-q"],
    ["add", "-A"],
    [...identity, "commit", "-qm", "Bench"],
  ]) {
    execFileSync("git", args, { cwd: root, env: CLEAN_ENV });
  }
  return root;
}

/** Runs Node under GNU time, which counts its children too. */
export async function measure(args: string[], cwd: string, env: Record<string, string> = {}): Promise<Cost> {
  const report = join(scratch, "time.txt");
  const started = performance.now();
  const child = spawn("/usr/bin/time", ["-q", "-o", report, "-f", "%U %S %M", process.execPath, ...args], {
    cwd,
    env: { ...CLEAN_ENV, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  const code = await new Promise((done) => child.on("close", done));
  const wall = (performance.now() - started) / 1000;
  if (code !== 0)
    throw new Error(`${args.join(" ")} exited with ${code}:\n${(output.stdout + output.stderr).slice(-2000)}`);
  const [user = 0, system = 0, kibibytes = 0] = readFileSync(report, "utf8").trim().split(" ").map(Number);
  return { wall, cpu: user + system, mebibytes: kibibytes / 1024, stdout: output.stdout };
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? Number.NaN;
}
