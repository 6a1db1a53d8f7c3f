// A real Redis on loopback, and real worker processes, for tests and for the benchmark.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Redis } from "ioredis";

export const REDIS = ["redis-server", "valkey-server"].find((name) => spawnSync(name, ["--version"]).status === 0);

export async function until(holds, what = String(holds)) {
  for (const end = Date.now() + 120_000; !(await holds()); await sleep(10)) {
    if (Date.now() > end) throw new Error(`Still waiting for ${what}`);
  }
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** Starts a process. `text` gathers all that it prints, and `end` gives its exit code. */
export function launch(program, args, options = {}) {
  const child = spawn(program, args, { ...options, stdio: ["ignore", "pipe", "pipe"] });
  const closed = once(child, "close").then(([code]) => code);
  const handle = {
    text: "",
    end(signal = "SIGKILL") {
      child.kill(signal);
      return closed;
    },
    says: (pattern) =>
      until(() => {
        if (pattern.test(handle.text)) return true;
        if (child.exitCode !== null) throw new Error(`${program} ended: ${handle.text}`);
      }, pattern),
  };
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text) => {
      handle.text += text;
    });
  }
  return handle;
}

export async function startRedis({ password } = {}) {
  const port = await freePort();
  const dir = mkdtempSync(join(tmpdir(), "redis-"));
  const args = ["--port", port, "--bind", "127.0.0.1", "--dir", dir, "--save", "", "--requirepass", password ?? ""];
  let server;
  async function start() {
    server = launch(REDIS, args.map(String));
    await server.says(/Ready to accept/i);
  }
  await start();
  const client = new Redis({ host: "127.0.0.1", port, password, retryStrategy: () => 50, maxRetriesPerRequest: null });
  client.on("error", () => {});
  return {
    url: `redis://${password ? `:${password}@` : ""}127.0.0.1:${port}`,
    client,
    /** Kills the server. It comes back with what was last saved, or empty. */
    async restart() {
      await server.end();
      await start();
    },
    async close() {
      client.disconnect();
      await server.end();
      rmSync(dir, { recursive: true, force: true });
    },
  };
}

/** Starts a worker from the build in `dist`, in a folder that is no repository. */
export async function startWorker(dist, url, { args = [], env = {} } = {}) {
  const worker = launch(process.execPath, [join(dist, "cli/bin.js"), "worker", "--queue", url, ...args], {
    cwd: tmpdir(),
    env: { ...process.env, ...env },
  });
  await worker.says(/is waiting at/);
  return worker;
}
