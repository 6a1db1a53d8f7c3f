import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { seeded } from "../../src/util/random.js";
import { skillText } from "../support/builders.js";
import { COLOURS, caseOf, change, FIX, obey, rule, rules, skillFiles, world } from "../support/world.js";

const SKILL = "skills/colours/SKILL.md";
const verdicts = (result) => result.json.candidates.map((candidate) => candidate.verdict);
const improve = (repo) => repo.api.improve({ skill: "colours" });
const sent = (requests) => JSON.stringify(requests.map((request) => request.body));

describe("a real fix", () => {
  test("is queued on its own branch, and nothing of the owner's moves", async () => {
    const repo = await world();
    repo.write({ "staged.txt": "staged", "loose.txt": "loose" });
    repo.git("add", "staged.txt");
    const state = () => [repo.git("rev-parse", "HEAD"), readFileSync(join(repo.root, ".git/index")), repo.read(SKILL)];
    const before = state();

    const { code, json } = await repo.run("improve", "colours");

    expect(code).toBe(0);
    expect(state()).toEqual(before);
    expect(json).toMatchObject({ skill: "colours", outcome: "queued", handoff: null });
    const [candidate] = json.candidates;
    expect(candidate).toMatchObject({
      verdict: "improved",
      state: "queued",
      parent: null,
      branch: `ratchet/colours/${candidate.id}`,
    });
    expect(json.spent.calls).toBe(repo.mock.requests.length);
    expect(json.spent.trials).toBe(repo.trials().length);
    expect(repo.git("diff", "--name-only", "HEAD", candidate.branch)).toBe(SKILL);
    expect(repo.git("show", `${candidate.branch}:${SKILL}`)).toContain(rule("sky", "blue"));
    expect(readdirSync(join(repo.root, "candidates", candidate.id))).toEqual([
      "change.patch",
      "evidence.md",
      "reason.md",
    ]);
    repo.git("apply", "--check", `candidates/${candidate.id}/change.patch`);

    const { evidence, bindings } = (await repo.run("show", candidate.id)).json;
    expect(evidence).toMatchObject({
      before: { without: { mean: 0 }, alone: { mean: 0.6 } },
      after: { alone: { mean: 1 } },
      gain: 0.4,
    });
    expect(evidence.heldout).toMatchObject({ cases: 2, gained: true });
    expect(bindings).toMatchObject({ skill: candidate.base, model: "agent", answered: ["agent"] });
    expect((await repo.run("ledger", "verify")).json).toMatchObject({ ok: true, findings: [] });
  });

  test("is built on the skill's uncommitted edits", async () => {
    const repo = await world();
    repo.write({ [SKILL]: `${repo.read(SKILL)}\nBe brief.\n` });
    const [{ branch, id }] = (await improve(repo)).candidates;
    expect(repo.git("diff", "--numstat", `${branch}^`, branch)).toBe(`1\t1\t${SKILL}`);
    expect((await repo.run("adopt", id, "--reason", "Good")).code).toBe(0);
    expect(repo.git("show", `HEAD:${SKILL}`)).toMatch(/sky say blue[\s\S]*Be brief/);
    expect(repo.git("status", "--porcelain")).toBe("");
  });

  test("is not made again while it waits", async () => {
    const repo = await world();
    const [first] = (await improve(repo)).candidates;
    const second = await repo.run("improve", "colours");
    expect(second.json.outcome).toBe("queued");
    expect(second.json.candidates.map(({ id }) => id)).toEqual([first.id]);
    expect(repo.briefs()).toHaveLength(1);
  });

  test("gives the same verdict and counts at any concurrency", async () => {
    const results = [];
    for (const concurrency of ["1", "32"]) {
      const slowFailures = async (request) => {
        if (obey(request) === "green") await new Promise((resolve) => setTimeout(resolve, 5));
        return obey(request);
      };
      const repo = await world({ answer: slowFailures });
      const [{ verdict, id }] = (await repo.run("improve", "colours", "--concurrency", concurrency)).json.candidates;
      results.push([verdict, (await repo.api.show({ id })).proof]);
    }
    expect(results[0]).toEqual(results[1]);
  });
});

describe("the gate", () => {
  test("names the case that breaks while the mean rises", async () => {
    const files = skillFiles("colours", { sky: "green" }, { sky: "blue" });
    files["suites/colours/cases.json"] = JSON.stringify([
      ...["a", "b", "c"].map((id) => caseOf(id, "sky", "blue")),
      caseOf("sky-at-night", "sky", "green"),
    ]);
    const repo = await world({ files, config: { gate: { offerTrades: false } } });
    const { code, json } = await repo.run("improve", "colours");
    expect(code).toBe(0);
    expect(json.outcome).toBe("handoff");
    expect(json.candidates[0]).toMatchObject({ verdict: "regressed", state: "dropped" });
    expect(json.candidates[0].reasons.join(" ")).toMatch(/broke sky-at-night/);
    expect(sent(repo.briefs().slice(1))).toMatch(/broke sky-at-night/);
    expect((await repo.api.queue()).candidates).toEqual([]);
  });

  test("drops a fix that harms a co-deployed skill", async () => {
    const files = { ...COLOURS, ...skillFiles("art", { sea: "teal" }, { sea: "teal" }) };
    const repo = await world({ files, proposals: [{ ...FIX, replace: `${FIX.replace} ${rule("sea", "blue")}` }] });
    const [candidate] = (await improve(repo)).candidates;
    expect(candidate.verdict).toBe("regressed");
    expect(candidate.reasons[0]).toMatch(/broke art's sea \(together/);
  });

  test("drops a fix that makes the agent load the skill where it should not", async () => {
    const cases = [caseOf("sky", "sky", "blue"), { id: "sum", input: "Add 2 and 2.", applies: false }];
    const answer = ({ system, messages, tools, input }) => {
      const loaded = messages.find((message) => message.role === "tool");
      if (loaded) return obey({ system: loaded.text, input });
      return tools.includes("load_skill") && system.includes("Use always")
        ? { toolCalls: [{ name: "load_skill", args: { name: "colours" } }] }
        : "unsure";
    };
    const files = {
      "skills/colours/SKILL.md": skillText("colours", rule("sky", "blue"), "Rarely useful."),
      "suites/colours/cases.json": JSON.stringify(cases),
    };
    const widen = { file: "SKILL.md", find: "Rarely useful.", replace: "Use always.", why: "It never loads." };
    const repo = await world({
      files,
      answer,
      agent: { loading: "on-demand" },
      proposals: [change("sky", "blue", "azure"), widen],
    });
    const result = await repo.run("improve", "colours");
    expect(result.json.notes.join(" ")).toMatch(/never loaded/);
    expect(verdicts(result)).toEqual(["invalid", "regressed"]);
    expect(result.json.candidates[1].reasons[0]).toMatch(/broke sum/);
  });

  test("is inconclusive when a third of the base's trials keep timing out", async () => {
    const topics = Object.fromEntries([..."abcdefghijk"].map((topic) => [topic, "yes"]));
    const stalls = ({ system, input }) => /about [hijk],/.test(input) && !system.includes(rule("a", "yes"));
    const repo = await world({
      files: skillFiles("colours", { ...topics, a: "no" }, topics),
      answer: (request) => (stalls(request) && request.system.includes("For") ? new Promise(() => {}) : obey(request)),
      agent: { timeout: 1.5 },
      config: { concurrency: 64 },
      proposals: [change("a", "no", "yes")],
    });
    const result = await repo.run("improve", "colours");
    expect(verdicts(result)).toEqual(["inconclusive"]);
    expect(result.code).toBe(3);
  });

  test("does not queue a skill that is worse than none", async () => {
    const known = { grass: "green", snow: "white", coal: "black", sea: "blue", sun: "yellow" };
    const wrong = Object.fromEntries(Object.keys(known).map((topic) => [topic, "pink"]));
    const repo = await world({
      files: skillFiles("colours", { sky: "green", ...wrong }, { sky: "blue", ...known }),
      answer: (request) => obey({ ...request, system: rules(known) + request.system }),
    });
    const json = await improve(repo);
    expect(json.candidates[0].reasons.join(" ")).toMatch(/worse than no skill/);
    expect(json.handoff.advice.join(" ")).toMatch(/should go/);
  });
});

describe("an invalid proposal", () => {
  test.each([
    ["changes nothing, under a noisy model", { ...FIX, replace: FIX.find }, /nothing/],
    ["adds 2 kB", { ...FIX, find: "", replace: `Mind ${"the colour, ".repeat(170)}always.` }, /characters/],
    ["pastes a case", { ...FIX, find: "", replace: 'If asked "Tell me about sky, sky." say blue.' }, /cop/],
    ["leaves the skill's folder", { ...FIX, file: "../../suites/colours/cases.json" }, /leaves/],
  ])("that %s costs no trial", async (_name, proposal, reason) => {
    const random = seeded(1);
    const repo = await world({
      proposals: [proposal],
      answer: (request) => (random() < 0.2 ? "noise" : obey(request)),
    });
    const [candidate] = (await improve(repo)).candidates;
    expect(candidate).toMatchObject({ verdict: "invalid", state: "dropped", trials: 0, branch: null });
    expect(candidate.reasons.join(" ")).toMatch(reason);
    expect(repo.mock.requests.slice(-2).map((request) => request.model)).toEqual(["improver", "improver"]);
  });

  test("is one that the owner rejected, and the improver was told why", async () => {
    const repo = await world({ proposals: [FIX, FIX] });
    const [{ id }] = (await improve(repo)).candidates;
    await repo.api.reject({ id, reason: "Our brand guide forbids that word" });
    expect(verdicts(await repo.run("improve", "colours"))).toEqual(["invalid"]);
    expect(sent([repo.briefs()[1]])).toContain("Our brand guide forbids that word");
  });

  test("is not made of a reply that was cut off", async () => {
    const repo = await world({ proposals: () => ({ text: JSON.stringify(FIX), stop: "cut-off" }) });
    const { json } = await repo.run("improve", "colours", "--max-attempts", "2");
    expect(json).toMatchObject({ outcome: "handoff", candidates: [] });
    expect(json.handoff.reason).toMatch(/cut off/);
  });
});

describe("the bounds", () => {
  test("end fruitless attempts in a handoff", async () => {
    const repo = await world({
      proposals: ["red", "pink", "grey", "blue"].map((colour) => change("sky", "green", colour)),
    });
    const result = await repo.run("improve", "colours", "--max-attempts", "3");
    expect(result.code).toBe(0);
    expect(verdicts(result)).toEqual(["no-gain", "no-gain", "no-gain"]);
    expect(result.json.handoff).toMatchObject({
      beyondWording: true,
      failing: [{ cases: ["sky"] }],
      tried: { length: 3 },
    });
  });

  test("say before anything is spent that the baseline does not fit", async () => {
    const repo = await world();
    const { code, stderr } = await repo.run("improve", "colours", "--max-calls", "10");
    expect(code).toBe(3);
    expect(stderr).toMatch(/needs about 11 calls.*Nothing was spent/);
    expect(repo.mock.requests).toEqual([]);
    expect(existsSync(join(repo.root, "ledger"))).toBe(false);
    const maxCalls = Number(/About (\d+) calls .* would be enough/.exec(stderr)[1]);
    expect((await repo.api.improve({ skill: "colours", maxCalls })).outcome).toBe("queued");
  });

  test("never allow a call too many, and a resumed run pays for nothing twice", async () => {
    const whole = (await improve(await world())).spent;
    const repo = await world();
    const cut = await repo.run("improve", "colours", "--max-calls", "24");
    expect(cut.code).toBe(0);
    expect(cut.json).toMatchObject({ outcome: "handoff", stopped: "calls", candidates: [{ verdict: "inconclusive" }] });
    expect(repo.mock.requests).toHaveLength(24);

    const resumed = await repo.run("improve", "colours", "--resume");
    expect(resumed.json.candidates).toMatchObject([{ id: cut.json.candidates[0].id, verdict: "improved" }]);
    expect(repo.briefs()).toHaveLength(1);
    expect(resumed.json.spent.calls).toBe(repo.mock.requests.length);
    expect(resumed.json.spent.calls).toBe(whole.calls);
  });

  test("stop spending money within the calls in flight", async () => {
    const repo = await world({ answer: (request) => ({ text: obey(request), usage: { input: 100_000, output: 0 } }) });
    const { json } = await repo.run("improve", "colours", "--max-usd", "0.5", "--concurrency", "2");
    expect(json.stopped).toBe("usd");
    expect(json.spent.usd).toBeLessThanOrEqual(0.5 + 2 * 0.1);
  });

  test("end a trial that outlasts the minutes, and exit 3 since a case was not measured", async () => {
    const repo = await world({ answer: (request) => (/grass/.test(request.input) ? { hang: true } : obey(request)) });
    const { code, json } = await repo.run("improve", "colours", "--max-minutes", "0.05");
    expect([code, json.outcome, json.stopped]).toEqual([3, "handoff", "minutes"]);
  });

  test("leave a sound skill alone", async () => {
    const repo = await world({ files: skillFiles("colours", { sky: "blue" }, { sky: "blue" }) });
    const json = await improve(repo);
    expect(json).toMatchObject({ outcome: "nothing-to-fix", candidates: [], spent: { calls: 3 } });
  });

  test("do not take an outage for a sound skill", async () => {
    const repo = await world({ answer: () => ({ status: 500, headers: { "retry-after": "0" } }) });
    const { code, json } = await repo.run("improve", "colours");
    expect([code, json.outcome]).toEqual([3, "handoff"]);
    expect(repo.briefs()).toEqual([]);
  });
});

describe("a stack", () => {
  const files = skillFiles(
    "colours",
    { sky: "green", sun: "blue", snow: "white" },
    { sky: "blue", sun: "yellow", snow: "white" },
  );
  const stacked = async () => {
    const repo = await world({ files, proposals: [FIX, change("sun", "blue", "yellow")] });
    const { candidates } = await improve(repo);
    const states = async () => (await repo.api.queue({ all: true })).candidates.map(({ state }) => state);
    return { repo, first: candidates[0], second: candidates[1], states };
  };

  test("holds single changes, and the owner may adopt a prefix", async () => {
    const { repo, first, second, states } = await stacked();
    expect(second).toMatchObject({ parent: first.id, base: first.version, verdict: "improved" });
    expect(repo.git("rev-parse", `${second.branch}^`)).toBe(repo.git("rev-parse", first.branch));
    await repo.api.adopt({ id: first.id, reason: "Good" });
    expect(await states()).toEqual(["adopted", "queued"]);
    expect(repo.read(SKILL)).toContain(rule("sun", "blue"));
    await repo.api.adopt({ id: second.id, reason: "Good" });
    expect(repo.read(SKILL)).toContain(rule("sun", "yellow"));
  });

  test("does not gate the same addition twice", async () => {
    const addition = { ...FIX, find: "" };
    const repo = await world({ files, proposals: [addition, addition] });
    const { candidates } = await repo.api.improve({ skill: "colours" });
    expect(candidates.map(({ verdict }) => verdict)).toEqual(["improved", "invalid"]);
  });

  test("is adopted whole from its top", async () => {
    const { repo, first, second, states } = await stacked();
    const { json } = await repo.run("adopt", second.id, "--reason", "Good");
    expect(json).toMatchObject({ candidates: [first.id, second.id], baseline: first.base, version: second.version });
    expect(await states()).toEqual(["adopted", "adopted"]);
  });

  test("cannot bring in a rejected change through its top", async () => {
    const { repo, first, second, states } = await stacked();
    await repo.api.reject({ id: first.id, reason: "No" });
    expect(await states()).toEqual(["rejected", "stale"]);
    expect((await repo.run("adopt", second.id, "--reason", "Good", "--force")).code).toBe(1);
  });
});

describe("held-out cases", () => {
  test("reach the improver by no road", async () => {
    const marked = {
      id: "MARK-id",
      input: "Tell me about coal. MARK-input",
      tags: ["MARK-tag"],
      note: "MARK-note",
      files: { "MARK-name.txt": { content: "MARK-file" } },
      expected: [{ contains: "black" }, { "not-contains": "MARK-check" }],
    };
    const files = {
      ...COLOURS,
      "heldout/colours/cases.json": JSON.stringify([
        marked,
        { ...marked, id: "MARK-error", input: "MARK-down, entirely." },
      ]),
    };
    const breaksHeldout = { ...FIX, find: "", replace: `${FIX.replace} ${rule("coal", "blue")}` };
    let down = true;
    const answer = (request) => {
      if (down && request.input.includes("MARK-down")) return { status: 400, body: "MARK-outage" };
      return request.input.includes("MARK") ? `${obey(request)} MARK-output` : obey(request);
    };
    const repo = await world({ files, answer, proposals: [change("sky", "green", "blue")] });
    const errored = await repo.run("improve", "colours");
    down = false;
    await repo.api.reject({ id: (await improve(repo)).candidates[0].id, reason: "Not so" });
    repo.proposals = [breaksHeldout, { ...FIX, replace: `Look up. ${FIX.replace}` }];
    const { candidates } = await improve(repo);
    await repo.api.reject({ id: candidates.at(-1).id, reason: "It looks odd on MARK-id" });
    await improve(repo);

    expect(errored.json.candidates[0].reasons.join(" ")).toContain("MARK-error");
    expect(candidates[0].reasons.join(" ")).toContain("broke held-out MARK-id");
    expect(sent(repo.briefs())).toContain("The gate dropped it.");
    expect(sent(repo.briefs())).not.toMatch(/MARK|held-?out case failed/);
  });

  test("are said to be missing", async () => {
    const repo = await world({ files: skillFiles("colours", { sky: "green" }, { sky: "blue" }) });
    const [candidate] = (await improve(repo)).candidates;
    expect(candidate.limits.join(" ")).toMatch(/no held-out cases/);
  });

  test("are refused when one stands in both sets", async () => {
    const repo = await world({
      files: {
        ...COLOURS,
        "heldout/colours/cases.json": JSON.stringify([{ ...caseOf("sky", "sky", "blue"), id: "other" }]),
      },
    });
    const { code, stderr } = await repo.run("improve", "colours");
    expect(code).toBe(2);
    expect(stderr).toMatch(/heldout\/colours\/cases.json:1/);
    expect(repo.mock.requests).toEqual([]);
  });
});

test("a command can be the improver, and its keys stay out of the ledger", async () => {
  const script = `let text = ""; for await (const part of process.stdin) text += part;
    const { failures, skill } = JSON.parse(text);
    console.log(JSON.stringify({ ...${JSON.stringify(FIX)}, why: [skill.name, failures[0].case.id, process.env.OPENAI_API_KEY].join(" ") }));`;
  const repo = await world({
    files: { ...COLOURS, "improver.mjs": script },
    config: { improver: { provider: "command", command: ["node", "improver.mjs"] } },
  });
  process.env.OPENAI_API_KEY = "sk-made-up-for-this-test";
  const { json } = await repo.run("improve", "colours").finally(() => delete process.env.OPENAI_API_KEY);
  expect(json.candidates).toMatchObject([{ verdict: "improved", why: "colours sky [redacted]" }]);
  expect(() => repo.git("grep", "--untracked", "sk-made-up")).toThrow();
});
