import { symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { NO_USAGE } from "../../src/core/call.js";
import { Config } from "../../src/core/config.js";
import { DEFAULT_SETTINGS } from "../../src/core/suite.js";
import { storeBytes } from "../../src/util/files.js";
import { codeFinder } from "../../src/workers/code.js";
import { Deliveries } from "../../src/workers/deliveries.js";
import { pack, piecesOf, unpacker } from "../../src/workers/parcel.js";
import { refusalOf, runSettingsOf } from "../../src/workers/run-settings.js";
import { folder, makeCall, makeCase } from "../support/builders.js";
import { repository } from "../support/repo.js";

describe("deliveries", () => {
  const result = (ms) => ({ agentTokens: 0, ms, model: null, fault: { kind: "timeout", message: "" } });
  const report = (job, holder, more) => ({ job, holder, worker: holder, wanted: 1, charges: [], ...more });
  const charge = { model: "m", usage: NO_USAGE };

  test("a trial that is delivered twice counts once, and all that it spent is counted", async () => {
    const deliveries = new Deliveries(() => {});
    const call = makeCall();
    const trial = deliveries.add({}, call);
    const [first] = await deliveries.next(1);
    expect(await deliveries.hear(report(first.job, "a"))).toMatchObject({ granted: 1, over: false });
    expect(await deliveries.hear(report(first.job, "a"))).toMatchObject({ granted: 1, over: false });
    expect(await deliveries.hear(report(first.job, "b"))).toMatchObject({ granted: 0, over: true });

    const silent = { queued: new Set(), gone: new Set() };
    expect(Array.from({ length: 30 }, () => deliveries.beat(silent)).indexOf(1)).toBe(29);
    const [second] = await deliveries.next(1);
    const late = report(first.job, "a", { wanted: 2, charges: [charge], end: result(1) });
    for (const each of [late, late]) expect(await deliveries.hear(each)).toMatchObject({ granted: 0, over: true });
    await deliveries.hear(report(second.job, "b"));
    const done = report(second.job, "b", { charges: [charge], end: result(2) });
    for (const each of [done, done]) await deliveries.hear(each);
    expect([await trial, call.meter.calls, call.meter.charges.length]).toEqual([result(2), 2, 2]);
  });

  test("a trial that ends three workers becomes an error", async () => {
    const deliveries = new Deliveries(() => {});
    const call = makeCall();
    const trial = deliveries.add({}, call);
    for (let beat = 0; beat < 20; beat++) {
      for (const { job } of await deliveries.next(1)) await deliveries.hear(report(job, "a"));
      deliveries.beat({ queued: new Set(), gone: new Set(["a"]) });
    }
    expect([(await trial).fault.kind, call.meter.calls]).toEqual(["outage", 3]);
  });

  test("whatever workers report, the calls granted are those claimed from the budget", async () => {
    const step = fc.record({
      job: fc.nat(7),
      holder: fc.constantFrom("a", "b"),
      wanted: fc.nat(3),
      beat: fc.boolean(),
    });
    await fc.assert(
      fc.asyncProperty(fc.array(step, { maxLength: 60, size: "max" }), fc.nat(6), async (steps, limit) => {
        const deliveries = new Deliveries(() => {});
        const call = makeCall({ limit });
        for (let count = 0; count < 3; count++) deliveries.add({}, call);
        const granted = new Map();
        for (const { job, holder, wanted, beat } of steps) {
          for (const each of await deliveries.next(2)) deliveries.sent(each.job);
          const heard = () => deliveries.hear(report(`job-${job}`, holder, { wanted }));
          const [answer] = await Promise.all([heard(), heard()]);
          if (!answer.over) granted.set(`${job} ${holder}`, answer.granted);
          if (beat) deliveries.beat({ queued: new Set(), gone: new Set(["a"]) });
        }
        expect([...granted.values()].reduce((sum, count) => sum + count, 0)).toBe(call.meter.calls);
      }),
    );
  });
});

test("a trial arrives byte for byte, and a damaged piece is noticed", async () => {
  const files = fc.dictionary(
    fc.string(),
    fc.uint8Array().map((bytes) => storeBytes(Buffer.from(bytes))),
    { noNullPrototype: true },
  );
  await fc.assert(
    fc.asyncProperty(files, files, fc.string({ unit: "binary" }), async (a, b, input) => {
      const skills = [{ name: "s", files: b }];
      const spec = {
        skill: "s",
        arm: "alone",
        settings: DEFAULT_SETTINGS,
        case: makeCase({ input, files: a }),
        skills,
      };
      const parcel = pack({ spec, code: [a, b] });
      const texts = new Map(piecesOf(parcel).map(({ hash, text }) => [hash, text]));
      expect(await unpacker(async (hash) => texts.get(hash))(parcel.hash)).toEqual({ spec, code: [a, b] });
      await expect(unpacker(async (hash) => `${texts.get(hash)} `)(parcel.hash)).rejects.toThrow("missing");
    }),
    { numRuns: 30 },
  );
});

describe("code", () => {
  const repo = repository({
    ".gitignore": "built/\nlocal.json\n",
    "package.json": "{}",
    "tools/a.js": `// import "left-pad";\nimport { b } from "../built/b.js";\nread("../data/rows.csv", "local.json");`,
    "tools/beside.txt": "",
    "tools/.env": "SECRET=1",
    "built/b.js": `const fs = require("fs");`,
    "data/rows.csv": "",
    "data/other.csv": "",
    "local.json": "",
    "ledger/x": "",
    "needy/a.mjs": `import {\n  z,\n} from "zod";`,
  });

  test("a script brings its folder, its imports and the files that it names, and no more", async () => {
    const notes = [];
    const files = await codeFinder(repo.root, ({ message }) => notes.push(message))(["sh", "-c", "node tools/a.js"]);
    expect(Object.keys(files).sort().join(" ")).toBe(
      "built/b.js data/rows.csv package.json tools/a.js tools/beside.txt",
    );
    expect(notes).toEqual(["tools/a.js names local.json, which workers do not get."]);
  });

  test("what cannot travel is refused by name", async () => {
    symlinkSync(join(folder({ "x.js": "" }), "x.js"), join(repo.root, "needy/link.js"));
    const find = codeFinder(repo.root, () => {});
    for (const [command, why] of [
      [["node", "needy/a.mjs"], "needy/a.mjs imports the package zod"],
      [["node", "needy/link.js"], "needy/link.js leads out of the repository"],
      [["node", "--env-file=tools/.env"], "tools/.env is never sent"],
      [["node", join(repo.root, "tools/a.js")], "by an absolute path"],
      [["npm", "run", "agent"], "npm needs a checkout"],
      [["lint", "."], "the whole repository"],
    ]) {
      await expect(find(command)).rejects.toThrow(why);
    }
  });
});

test("a worker refuses another sandbox, and a server that it has not been allowed", () => {
  const root = folder({ "weights.gguf": "" });
  const none = { kind: "none" };
  const terms = (config, sandbox = none) => runSettingsOf(root, Config.parse(config), sandbox);
  const agent = { provider: "openai", model: "m" };
  expect(refusalOf(terms({ agent }), none, [])).toBeNull();
  expect(refusalOf(terms({ agent }, { kind: "bubblewrap" }), none, [])).toMatch(/"bubblewrap", and the worker's is/);

  const judge = { provider: "codex", login: true, baseUrl: "http://127.0.0.1:2/v1" };
  expect(refusalOf(terms({ agent, judge }), none, ["http://127.0.0.1:22"])).toMatch(/login to http:..127.0.0.1:2\./);
  expect(refusalOf(terms({ agent, judge }), none, ["http://127.0.0.1:2"])).toBeNull();
  expect(() => terms({ agent: { ...agent, baseUrl: "http://127.0.0.1:2/?key=1" } })).toThrow("cannot go to workers");
  expect(() => terms({ agent: { provider: "local", model: "weights.gguf" } })).toThrow("cannot travel");
});
