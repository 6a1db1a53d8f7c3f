import { spawnSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, inject, onTestFinished, test, vi } from "vitest";
import { ratchet } from "../../src/index.js";
import { runSweep } from "../../src/ops/sweep.js";
import { openProject } from "../../src/project/project.js";
import { skillText } from "../support/builders.js";
import { start } from "../support/repo.js";
import { COLOURS, change, obey, skillFiles, world } from "../support/world.js";
import { freePort, REDIS, startRedis, startWorker, until } from "./redis.js";

const KEY = "worker-key-0123456789abcdef";
const PASSWORD = "redis-password-0123456789";

async function openRedis(options) {
  const redis = await startRedis(options);
  onTestFinished(() => redis.close());
  redis.worker = async (options) => {
    const worker = await startWorker(inject("dist"), redis.url, options);
    onTestFinished(() => worker.end());
    return worker;
  };
  redis.keys = () => redis.client.keys("*");
  /** Every command that the server is given from now on. */
  redis.traffic = async () => {
    const commands = [];
    const monitor = await redis.client.monitor();
    monitor.on("monitor", (_time, args) => commands.push(args)).on("error", () => {});
    onTestFinished(() => monitor.disconnect());
    return commands;
  };
  return redis;
}

const totals = ({ skills }) => skills[0].cells.map(({ passed, failed, errors }) => [passed, failed, errors]);
const oneSkill = (cases, more = {}) => ({
  "skills/plain/SKILL.md": skillText("plain", "Be plain."),
  "suites/plain/cases.json": JSON.stringify(cases),
  "suites/plain/suite.yaml": "builtinTools: []\n",
  ...more,
});
const ONE = { arms: ["alone"], repeats: 1 };

describe.skipIf(!REDIS)("workers", () => {
  test("a sweep gives a local run's verdicts through a killed worker and two restarts of Redis", async () => {
    const files = {
      ...skillFiles("air", { sky: "red", cloud: "white" }, { sky: "right", cloud: "white" }),
      ...skillFiles("land", { grass: "red", soil: "brown" }, { grass: "right", soil: "brown" }),
    };
    const proposals = ({ input }) =>
      input.includes("For sky say red.") ? change("sky", "red", "right") : change("grass", "red", "wrong");
    const config = { budget: { attempts: 1 } };
    async function sweep(repo, queue, emit = () => {}) {
      const options = { command: "sweep", about: [], seed: "fixed", queue, emit, signal: new AbortController().signal };
      const { skills, spent, stopped } = await runSweep(await openProject(repo.root), [], options);
      const verdicts = skills.map(({ skill, outcome, candidates }) => ({
        skill,
        outcome,
        candidates: candidates.map(({ verdict, version, reasons, trials }) => ({ verdict, version, reasons, trials })),
      }));
      return { verdicts, trials: spent.trials, stopped, calls: spent.calls };
    }
    const local = await sweep(await world({ files, proposals, config }));
    expect(local.verdicts.map(({ candidates }) => candidates[0].verdict).sort()).toEqual(["improved", "no-gain"]);

    const redis = await openRedis();
    const doomed = await redis.worker();
    const faults = new Map([
      [5, () => doomed.end().then(() => redis.worker())],
      [20, () => redis.client.save()],
      // It comes back with jobs that have been finished since, and without the newer ones.
      [32, () => redis.restart()],
      [local.trials - 10, () => redis.client.flushall().then(() => redis.client.save().then(() => redis.restart()))],
    ]);
    let count = 0;
    let striking = Promise.resolve();
    const answer = async (request) => {
      const fault = faults.get(++count);
      faults.delete(count);
      if (fault) striking = striking.then(fault);
      await striking;
      return obey(request);
    };
    const repo = await world({ files, proposals, config, answer });
    const notes = [];
    const remote = await sweep(repo, redis.url, (event) => notes.push(event.message));

    expect(faults.size).toBe(0);
    expect({ ...remote, calls: 0 }).toEqual({ ...local, calls: 0 });
    expect(notes.join()).toMatch(/A worker was lost/);
    expect(repo.mock.requests.length).toBeGreaterThan(local.calls);
    expect(remote.calls).toBeGreaterThanOrEqual(repo.mock.requests.length);
    expect(await redis.keys()).toEqual([]);
    expect((await repo.text("ledger", "verify")).code).toBe(0);
  });

  test("keys stay on the worker, go only where it allows, and the password is never shown", async () => {
    const redis = await openRedis({ password: PASSWORD });
    const traffic = await redis.traffic();
    const repo = await world({
      agent: { apiKeyEnv: "MODEL_KEY" },
      answer: ({ headers }) => `${headers.authorization} ${PASSWORD}`,
    });
    const wary = await redis.worker({ env: { MODEL_KEY: KEY } });
    const refused = await repo.text("eval", "--queue", redis.url);
    expect([refused.code, repo.trials().length]).toEqual([2, 0]);
    expect(refused.stderr).toContain(`No worker will take this run. The run would send the worker's MODEL_KEY to`);

    const willing = await redis.worker({ env: { MODEL_KEY: KEY }, args: ["--allow-url", repo.mock.url] });
    const ran = await repo.run("eval", "--queue", redis.url);
    expect(ran.json.spent).toMatchObject({ calls: 30, trials: 30 });
    expect(repo.trials().map(({ headers }) => headers.authorization)).toEqual(Array(30).fill(`Bearer ${KEY}`));
    expect(await redis.keys()).toEqual([]);
    expect(await willing.end("SIGINT")).toBe(0);

    const said = traffic.filter(([name]) => !/^(auth|hello)$/i.test(name)).join("\n");
    expect(said).toContain("Bearer [redacted] [redacted]");
    for (const secret of [KEY, PASSWORD]) {
      for (const text of [said, refused.stderr, ran.stdout, ran.stderr, wary.text, willing.text]) {
        expect(text).not.toContain(secret);
      }
      expect(spawnSync("grep", ["-r", secret, repo.root]).status).toBe(1);
    }
    // The skill's file and its parsed form, each once for 15 trials.
    expect(traffic.filter((args) => /^hset$/i.test(args[0]) && args.join().includes("For sky say"))).toHaveLength(2);

    const wrong = await repo.text("eval", "--queue", redis.url.replace(PASSWORD, "not-the-password"));
    expect([wrong.code, wrong.stderr]).toEqual([2, expect.stringContaining("WRONGPASS")]);
    expect(wrong.stderr).not.toContain("not-the-password");
  });

  test("the bound on calls holds across workers, retries included, and the run resumes", async () => {
    const redis = await openRedis();
    await Promise.all([redis.worker(), redis.worker()]);
    let count = 0;
    const repo = await world({
      answer: (request) => (++count % 4 === 0 && count < 30 ? { status: 500 } : obey(request)),
    });
    const first = await repo.api.eval({ queue: redis.url, maxCalls: 30 });
    expect([first.stopped, first.spent.calls, count]).toEqual(["calls", 30, 30]);
    const second = await repo.api.eval({ queue: redis.url, resume: true });
    expect(totals(second)).toEqual(totals(await (await world()).api.eval()));
    expect(second.spent.calls).toBe(count);
  });

  test("scripts, tools, module checks and their helpers travel, and later claims are granted too", async () => {
    const redis = await openRedis();
    await redis.worker();
    const files = oneSkill(
      [{ id: "one", input: "Look it up.", files: { "a.txt": "a.txt" }, expected: [{ module: "check.mjs" }] }],
      {
        "suites/plain/a.txt": "fixture",
        "suites/plain/check.mjs": `import { same } from "../../lib/same.js";\nexport default ({ output }) => same(output, "forty-two");`,
        "suites/plain/suite.yaml":
          "builtinTools: []\ntools: [{name: look, description: Looks., command: [tools/look]}]",
        "package.json": '{"type": "module"}',
        "lib/same.js": "export const same = (a, b) => a === b;",
        "tools/look": "#!/bin/sh\ncat 'data/answer.txt'",
        "data/answer.txt": "forty-two",
        "bin/agent.js": `import { execFileSync } from "node:child_process";\nimport { json } from "node:stream/consumers";
          const [program] = (await json(process.stdin)).tools[0].command;
          console.log(String(execFileSync(program, { cwd: new URL("..", import.meta.url) })));`,
      },
    );
    const answer = ({ messages }) => (messages.length > 1 ? messages.at(-1).text : { toolCalls: [{ name: "look" }] });
    const command = { agent: { provider: "command", command: ["node", "bin/agent.js"] } };
    for (const [config, calls] of [
      [{}, 2],
      [command, 1],
    ]) {
      const repo = await world({ files, answer, config });
      chmodSync(join(repo.root, "tools/look"), 0o755);
      const { skills, spent } = await repo.api.eval({ queue: redis.url, ...ONE });
      expect([skills[0].arms.alone.passed, spent.calls]).toEqual([1, calls]);
    }
  });

  test("a judge's claim also goes to the coordinator's budget", async () => {
    const redis = await openRedis();
    await redis.worker();
    const repo = await world({
      files: oneSkill([{ id: "one", input: "Hello.", expected: [{ judge: "It is kind." }] }], {
        "judge.mjs": `await fetch(process.argv[2], { method: "POST", body: '{"messages": []}' }); console.log("{}");`,
      }),
    });
    const judge = { provider: "command", command: ["node", "judge.mjs", `${repo.mock.url}/chat/completions`] };
    repo.write({ "ratchet.yaml": JSON.stringify({ ...repo.settings, judge }) });
    const bounded = await repo.api.eval({ queue: redis.url, ...ONE, maxCalls: 1 });
    expect([bounded.stopped, repo.mock.requests.length]).toEqual(["calls", 1]);
    const { spent } = await repo.api.eval({ queue: redis.url, ...ONE });
    expect(spent.calls).toBeGreaterThan(1);
    expect(spent.calls).toBe(repo.mock.requests.length - 1);
  });

  test("a stop, a deadline and a killed coordinator each end the workers' calls", async () => {
    const redis = await openRedis();
    const worker = await redis.worker({ args: ["--concurrency", "2"] });
    const repo = await world({ answer: () => ({ hang: true }) });
    const controller = new AbortController();
    const running = ratchet({ directory: repo.root, signal: controller.signal }).eval({ queue: redis.url });
    await until(() => repo.trials().length === 2);
    controller.abort();
    expect(await running).toMatchObject({ stopped: "interrupted", spent: { calls: 2, trials: 0 } });
    expect(await redis.keys()).toEqual([]);

    // Both places are free again only if the calls were ended.
    const killed = start(["-C", repo.root, "eval", "--queue", redis.url]);
    await until(() => repo.trials().length === 4);
    killed.child.kill("SIGKILL");
    await worker.says(/Left[\s\S]*Left/);
    expect([repo.trials().length, await redis.keys()]).toEqual([4, []]);

    const slow = await world({ answer: () => ({ hang: true }), agent: { timeout: 0.2 } });
    const { skills } = await slow.api.eval({ queue: redis.url, ...ONE, cases: ["sky"] });
    expect(skills[0].cells).toMatchObject([{ errors: 1, why: ["The agent did not finish in 0.2 s."] }]);
  });

  test("a worker that is stopped gives its trials back, and one without the key refuses", async () => {
    const redis = await openRedis();
    const repo = await world({ answer: () => ({ hang: true }), agent: { apiKeyEnv: "MODEL_KEY" } });
    const args = ["--allow-url", repo.mock.url];
    const keyless = await redis.worker({ args });
    await expect(repo.api.eval({ queue: redis.url })).rejects.toThrow(/No worker will take .* MODEL_KEY is not set/);
    await keyless.end("SIGTERM");

    const first = await redis.worker({ args, env: { MODEL_KEY: KEY } });
    const running = repo.api.eval({ queue: redis.url, ...ONE });
    await until(() => repo.trials().length === 4);
    repo.answer = obey;
    expect(await first.end("SIGTERM")).toBe(0);
    await redis.worker({ args, env: { MODEL_KEY: KEY } });
    expect((await running).spent).toMatchObject({ trials: 5, calls: 9 });
  });

  test("with no worker, or a Redis that is full, the command says so and ends", async () => {
    const redis = await openRedis();
    const repo = await world();
    await expect(repo.api.eval({ queue: redis.url })).rejects.toMatchObject({
      kind: "incomplete",
      message: expect.stringMatching(/No worker answers at .* `ratchet worker --queue redis:/),
    });
    expect(await redis.keys()).toEqual([]);
    await redis.worker();
    await redis.client.config("SET", "maxmemory", "1");
    await expect(repo.api.eval({ queue: redis.url })).rejects.toThrow(/refuses the run: OOM/);
    expect(repo.trials()).toEqual([]);
  });

  test("a file that holds a key does not travel", async () => {
    const redis = await openRedis();
    const traffic = await redis.traffic();
    vi.stubEnv("MODEL_KEY", KEY);
    onTestFinished(() => vi.unstubAllEnvs());
    const repo = await world({ files: { ...COLOURS, "skills/colours/a.md": KEY }, agent: { apiKeyEnv: "MODEL_KEY" } });
    await expect(repo.api.eval({ queue: redis.url, ...ONE })).rejects.toThrow("a.md holds a provider's key");
    await sleep(50);
    expect(traffic.join()).toContain("offer");
    expect(traffic.join()).not.toContain(KEY);
  });
});

test("an address that is unreadable or unreachable is named, without its password", async () => {
  const repo = await world();
  const port = await freePort();
  const problemOf = (queue) => repo.api.eval({ queue }).catch(({ kind, message }) => `${kind}: ${message}`);
  expect(await problemOf(`redis://:${PASSWORD}@127.0.0.1:${port}`)).toBe(
    `incomplete: Redis at redis://127.0.0.1:${port} cannot be used: connect ECONNREFUSED 127.0.0.1:${port}. Check the address, and that the server is running.`,
  );
  for (const queue of [`http://:${PASSWORD}@127.0.0.1:${port}`, `redis://:/${PASSWORD}@127.0.0.1:${port}`, PASSWORD]) {
    expect(await problemOf(queue)).toMatch(/^input: The queue's address cannot be read/);
    expect(await problemOf(queue)).not.toContain(PASSWORD);
  }
});
