import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, test } from "vitest";
import { resolveCommand, runProcess } from "../../src/workspace/process.js";
import { isRunning, PATIENT } from "../agent/support.js";
import { folder } from "../support/builders.js";

const run = (command, fields = {}) =>
  runProcess({
    command,
    cwd: folder(),
    env: { PATH: process.env.PATH },
    signal: new AbortController().signal,
    ...fields,
  });
const node = (code, fields) => run([process.execPath, "-e", code], fields);

async function pidsIn(cwd) {
  await expect.poll(() => readFileSync(join(cwd, "pids"), "utf8"), PATIENT).toMatch(/\d\n/);
  return readFileSync(join(cwd, "pids"), "utf8").trim().split(" ");
}

test("passes input whole, keeps the streams apart and inherits no variable", async () => {
  const input = "第一行\n第二行".repeat(30_000);
  const code = "process.stdin.pipe(process.stdout); console.error(process.env.HOME); process.exitCode = 3";
  expect(await node(code, { input })).toEqual({ exitCode: 3, stdout: input, stderr: "undefined\n" });
});

test("a program that ignores a large input still gives its result", async () => {
  expect(await run(["echo", "hi"], { input: "x".repeat(3_000_000) })).toMatchObject({ exitCode: 0, stdout: "hi\n" });
});

test("says why a program did not start", async () => {
  const cwd = folder({ "plain.sh": "echo" });
  expect((await run(["./absent"], { cwd })).startError).toBe("./absent was not found");
  expect((await run(["./plain.sh"], { cwd })).startError).toBe("./plain.sh is not executable");
  expect((await run(["echo", "a\0b"])).startError).toMatch(/null bytes/);
});

test("keeps both ends of a flood", async () => {
  const { stdout } = await node('process.stdout.write("first" + "x".repeat(30e6) + "last")');
  expect(stdout.length).toBeLessThan(17e6);
  expect([stdout.slice(0, 5), stdout.slice(-4), stdout.includes("bytes cut]")]).toEqual(["first", "last", true]);
});

test("the signal ends children that ignore SIGTERM or lead a group of their own", async () => {
  const [cwd, stop] = [folder(), new AbortController()];
  const code = `process.on("SIGTERM", () => {});
    const start = (detached) => require("child_process").spawn("sleep", ["100"], { detached, stdio: "inherit" }).pid;
    require("fs").writeFileSync("pids", [process.pid, start(false), start(true)].join(" ") + "\\n");`;
  const running = node(code, { cwd, signal: stop.signal });
  const pids = await pidsIn(cwd);
  expect(pids.filter(isRunning)).toHaveLength(3);
  stop.abort();
  expect((await running).exitCode).toBeNull();
  await expect.poll(() => pids.filter(isRunning), PATIENT).toEqual([]);
});

test("a background child that holds the pipes is ended, and the result stands", async () => {
  const { exitCode, stdout } = await run(["sh", "-c", "sleep 1000 & echo $!"]);
  expect(exitCode).toBe(0);
  await expect.poll(() => isRunning(stdout), PATIENT).toBe(false);
});

test.each(["SIGINT", "SIGKILL"])("children end when Ratchet itself is ended by %s", async (signal) => {
  const cwd = folder();
  // `cat` waits for the end of its input, which comes once the watchdog has been told of the process.
  const code = `import { runProcess } from ${JSON.stringify(join(inject("dist"), "workspace/process.js"))};
    const command = ["sh", "-c", "cat; sleep 100 & echo $$ $! > pids; wait"];
    await runProcess({ command, cwd: ".", env: process.env, signal: new AbortController().signal });`;
  const parent = spawn(process.execPath, ["--input-type=module", "-e", code], { cwd, stdio: "inherit" });
  const pids = await pidsIn(cwd);
  parent.kill(signal);
  await expect.poll(() => pids.filter(isRunning), PATIENT).toEqual([]);
});

test("only words that name files of the repository become absolute", () => {
  const root = folder({ "agent.mjs": "", node: "", "bin/run": "", "test/a": "" });
  const long = "x".repeat(5000);
  expect(resolveCommand(root, ["node", "agent.mjs", "test", long])).toEqual([
    "node",
    join(root, "agent.mjs"),
    "test",
    long,
  ]);
  expect(resolveCommand(root, ["./bin/run"])).toEqual([join(root, "bin/run")]);
});
