import { copyFile, mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Emit } from "../../core/events.js";
import { codeOf, RatchetError } from "../../util/errors.js";
import { packageRoot } from "../../util/layout.js";
import { oneLine } from "../../util/text.js";
import { cached, cacheFolder } from "./cache.js";
import type { Runtime } from "./llama.js";

const VERSION = "3.21.1";
const PLATFORM = `${process.platform}-${process.arch}`;
const INSTALL_TIMEOUT_MS = 10 * 60 * 1000;

/** Only the one prebuilt binary is installed: with the GPU builds, the package is nine times the size. */
const BINARIES: Record<string, string> = {
  "linux-x64": "linux-x64",
  "linux-arm64": "linux-arm64",
  "linux-arm": "linux-armv7l",
  "linux-riscv64": "linux-riscv64",
  "darwin-arm64": "mac-arm64-metal",
  "darwin-x64": "mac-x64",
  "win32-x64": "win-x64",
  "win32-arm64": "win-arm64",
};

/** The only build for Apple silicon is the Metal one. */
export const GPU = PLATFORM === "darwin-arm64" ? "metal" : false;

export function runtimeFolder(): string {
  return join(cacheFolder(), "runtime", `node-llama-cpp-${VERSION}-${PLATFORM}`);
}

/** Imports node-llama-cpp from the cache, and installs it there first if need be. */
export async function loadRuntime(emit: Emit, signal: AbortSignal): Promise<Runtime> {
  const folder = await cached(runtimeFolder(), (scratch) => install(join(scratch, "runtime"), emit, signal));
  return import(pathToFileURL(join(folder, "node_modules", "node-llama-cpp", "dist", "index.js")).href);
}

async function install(folder: string, emit: Emit, signal: AbortSignal): Promise<string> {
  const binary = BINARIES[PLATFORM];
  if (!binary) {
    throw new RatchetError("input", `node-llama-cpp has no build for ${PLATFORM}.`, {
      fix: "Serve the model yourself, and use the openai provider with a baseUrl.",
    });
  }
  emit({ type: "note", level: "info", message: `Installing node-llama-cpp ${VERSION} into ${cacheFolder()}, once.` });
  await mkdir(folder);
  const dependencies = { "node-llama-cpp": VERSION, [`@node-llama-cpp/${binary}`]: VERSION };
  await writeFile(join(folder, "package.json"), JSON.stringify({ private: true, dependencies }));
  // It holds the version and the checksum of each package that the runtime needs.
  await copyFile(join(packageRoot(), "runtime", "lock.json"), join(folder, "package-lock.json"));

  const { execa } = await import("execa");
  const flags = ["--omit=optional", "--ignore-scripts", "--no-audit", "--no-fund", "--no-global", "--loglevel=error"];
  const npm = await execa("npm", ["install", "--prefix", folder, ...flags], {
    cwd: folder,
    stdin: "ignore",
    cancelSignal: signal,
    timeout: INSTALL_TIMEOUT_MS,
    reject: false,
  });
  if (!npm.failed) return folder;
  const reason =
    codeOf(npm) === "ENOENT" ? "npm is not on the PATH" : oneLine(npm.stderr || `${npm.shortMessage}`, 300);
  throw new RatchetError("incomplete", `node-llama-cpp could not be installed (${reason}).`, {
    fix: "Check that `npm install` works on this machine, and try again.",
  });
}
