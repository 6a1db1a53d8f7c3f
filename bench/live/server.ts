import { createServer } from "node:net";
import { setTimeout } from "node:timers/promises";
import { execa } from "execa";

/** Starts llama.cpp's server on a free loopback port. It ends with this process. */
export async function startServer(program: string, gguf: string, threads: number) {
  const port = await freePort();
  const flags = ["-m", gguf, "--host", "127.0.0.1", "--port", `${port}`, "-t", `${threads}`, "-c", "8192", "-np", "1"];
  const child = execa(program, flags, { stdout: "ignore", reject: false, buffer: false, stderr: "ignore" });
  let ended = false;
  child.then(() => {
    ended = true;
  });
  const isUp = () =>
    fetch(`http://127.0.0.1:${port}/health`).then(
      ({ ok }) => ok,
      () => false,
    );
  while (!(await isUp())) {
    if (ended) throw new Error(`The server did not start. Run this to see why: ${program} ${flags.join(" ")}`);
    await setTimeout(500);
  }
  return { url: `http://127.0.0.1:${port}/v1`, close: () => child.kill() };
}

function freePort(): Promise<number> {
  return new Promise((resolve) => {
    const probe = createServer().listen(0, "127.0.0.1", () => {
      const { port } = probe.address() as { port: number };
      probe.close(() => resolve(port));
    });
  });
}
