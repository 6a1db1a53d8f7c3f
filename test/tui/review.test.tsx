import { chmodSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import stringWidth from "string-width";
import { describe, expect, test } from "vitest";
import { saveDraft } from "../../src/cases/drafts.js";
import { Ledger } from "../../src/ledger/ledger.js";
import { literalJudge } from "../support/judge.js";
import { forgeTrade } from "../support/verdicts.js";
import { COLOURS, caseOf, change, FIX, obey, rule, skillFiles, world } from "../support/world.js";
import { improved, KEYS, mount, SKILL, textOf } from "./support.js";

const stateOf = async (repo, id) => (await repo.api.show({ id })).state;
const replacing = (from, to) => (files) => writeFileSync(files[0], readFileSync(files[0], "utf8").replace(from, to));
const keptEdits = (repo) =>
  readdirSync(join(repo.root, ".ratchet/edits")).map((name) => repo.read(`.ratchet/edits/${name}/SKILL.md`));

describe("a proposal", () => {
  test("shows its change, its evidence and its limits at 80 by 24, and is adopted with a reason", async () => {
    const repo = await improved();
    const { send, review } = await mount(repo);
    await send("a", "Open it first");
    const first = await send(KEYS.enter, "a adopt");
    expect(first).toContain("- - For sky say [-green-].\n+ - For sky say {+blue+}.");
    expect(first).toMatch(/Why: The sky is blue.*got better.*before │ green\nafter +│ blue.*worse\?.*No\..*tokens/s);
    expect(textOf(review.page().lines)).toMatch(/\nalone +\d+%.*100%.*\nsky +alone +0\/\d+ +(\d+)\/\1 +better/s);

    const last = await send("G", "Transcripts");
    expect(last).toMatch(/before: fail .*│ after: pass .*\nanswer │ green +│ answer │ blue/);
    for (const screen of [first, last]) expect(screen).toMatch(/better, none worse.*\na adopt/);

    expect(await send("a", "Reason:")).toMatch(/Did anything get worse.*What was not tested/s);
    await send(KEYS.enter, "Say why");
    await send(`天空 is rightt${KEYS.backspace}${KEYS.enter}`, `Adopted ${repo.id}`);
    expect(repo.git("show", `HEAD:${SKILL}`)).toContain(rule("sky", "blue"));
    expect(repo.git("log", "-1", "--format=%b")).toMatch(/^天空 is right\n/);
    expect(await send("4", "[History")).toMatch(/> .*adopt +colours: 天空 is right/);
    expect(await send(KEYS.enter, ": adopted")).not.toContain("a adopt");
  });

  test("shows tool calls, false triggers and every arm", async () => {
    const files = {
      ...COLOURS,
      ...skillFiles("sounds", { cat: "meow" }, { cat: "meow" }),
      "suites/colours/suite.yaml": "builtinTools: [files]\n",
      "suites/colours/more.json": JSON.stringify([caseOf("tax", "tax", "unsure", { applies: false })]),
    };
    const answer = ({ input, messages, system }) => {
      const results = messages.filter(({ role }) => role === "tool").map(({ text }) => text);
      const name = input.includes("cat") ? "sounds" : "colours";
      if (results.length > 0 || !system.includes(name)) return obey({ input, system: results.join("\n") });
      const look = input.includes("sky") ? [{ name: "read_file", args: { path: "sky.txt" } }] : [];
      return { toolCalls: [{ name: "load_skill", args: { name } }, ...look] };
    };
    const repo = await improved({ files, answer, agent: { loading: "on-demand" }, config: { repeats: 2 } });
    const { send, review } = await mount(repo);
    await send(KEYS.enter, "a adopt");
    const page = textOf(review.page().lines);
    expect(page).toMatch(/Loaded\swhere\sit\sshould\snot\sapply:\stax/);
    expect(page).toMatch(/\nsky +alone.*\nsky +together/s);
    expect(page).toMatch(/loads +│ colours +│ loads +│ colours\ncalls +│ read_file {"path":"sky.txt"} +│ calls/);
  });

  test("shows the changes that would be adopted with it", async () => {
    const files = skillFiles(
      "colours",
      { sky: "green", sea: "red", snow: "white" },
      { sky: "blue", sea: "teal", snow: "white" },
    );
    const repo = await improved({ files, proposals: [FIX, change("sea", "red", "teal")] });
    const [parent, child] = repo.candidates.map(({ id }) => id);
    const { send } = await mount(repo);
    await send(KEYS.enter, "1 of 2");
    expect(await send(KEYS.right, "2 of 2")).toMatch(
      new RegExp(`${parent}, by the improver \\(comes with it\\).*{\\+blue\\+}.*{\\+teal\\+}`, "s"),
    );
    await send("a", `Adopt ${parent}, ${child} for colours?`);
    await send(`Both${KEYS.enter}`, "Nothing waits");
  });

  test("that is a trade is apart from the queue, and takes its own key", async () => {
    const repo = await improved();
    forgeTrade(repo, repo.id);
    const { send, screen } = await mount(repo);
    expect(screen()).toMatch(/\[Queue 0\] +Trades 1/);
    expect(await send(`2${KEYS.enter}`, "T accept trade")).toMatch(/What it gives up.*1 case got worse: grass/s);
    await send("a", "Press T");
    expect(await send("T", "Reason:")).toMatch(/Accept the trade.*grass passed 4\/4 runs before/s);
    await send(`Grass is rare${KEYS.enter}`, `Adopted ${repo.id}`);
    expect((await repo.api.show({ id: repo.id })).decision.trade.lost).toEqual(["grass"]);
  });

  test("lets the owner overrule the judge on one answer", async () => {
    const expected = [{ equals: "blue" }, { judge: "Says azure" }];
    const repo = await world({
      files: { ...COLOURS, "suites/colours/cases.json": JSON.stringify([caseOf("sky", "sky", "", { expected })]) },
      answer: (asked) => (asked.model === "judge" ? literalJudge(asked) : obey(asked)),
    });
    const judge = { ...repo.settings.improver, model: "judge" };
    repo.write({ "ratchet.yaml": JSON.stringify({ ...repo.settings, judge }) });
    await repo.api.improve({ skill: "colours" });
    const { send } = await mount(repo);
    await send(KEYS.enter, "c correct judge");
    expect(await send("c", "Opinion 1 of 2")).toMatch(/Says azure.*The judge said: fail.*answer │ blue/s);
    await send(KEYS.right, /Opinion 2 of 2.*answer │ green/s);
    await send(KEYS.right, "Opinion 1 of 2");
    await send("p", "Reason:");
    await send(`Blue is azure${KEYS.enter}`, "It had 0 of your 1 right");
    const ledger = new Ledger(repo.root);
    const { detail } = ledger.open(ledger.records().at(-1));
    expect(detail).toMatchObject({ said: "fail", outcome: "pass", work: expect.stringContaining("blue") });
  });

  test("that was rejected comes back as invalid, and the improver is told why", async () => {
    const repo = await improved();
    const { send } = await mount(repo);
    await send(KEYS.enter, "r reject");
    await send(`rOur sky is green by decree${KEYS.enter}`, `Rejected ${repo.id}`);
    repo.proposals = [FIX];
    await repo.api.improve({ skill: "colours" });
    expect(JSON.stringify(repo.briefs()[1].body)).toContain("Our sky is green by decree");

    await send("u", "Dropped 1");
    await send(`3${KEYS.enter}`, /never tested.*rejected/s);
    await send("a", "cannot be adopted");
  });

  test("that turns stale while it is read is not adopted, and can be retested after an estimate", async () => {
    const repo = await improved();
    const { send } = await mount(repo);
    await send(KEYS.enter, "a adopt");
    await send("t", "is current");
    repo.write({ [SKILL]: `${repo.read(SKILL)}\nBe brief.\n` });
    expect(await send(`aGood${KEYS.enter}`, "nothing was adopted")).toMatch(
      /stale: test it again.*The skill has changed/s,
    );
    await send("e", "an edit of it would undo that");

    const before = repo.mock.requests.length;
    await send("t", /Retest .*Trials: \d+ to about \d+.*Cost: \$/s);
    await send(`${KEYS.enter}n`, "t retest");
    expect(repo.mock.requests).toHaveLength(before);
    await send("t", "y yes");
    await send("y", /Retested \w+ as \w+: ready to adopt/);
    await send(`aGood${KEYS.enter}`, "Adopted");
    expect(repo.read(SKILL)).toMatch(/sky say blue.*Be brief/s);
  });

  test("keeps the reason when a commit hook refuses, and pasted text never acts as keys", async () => {
    const repo = await improved();
    repo.write({ ".git/hooks/pre-commit": "#!/bin/sh\necho Not on Fridays >&2\nexit 1\n" });
    chmodSync(join(repo.root, ".git/hooks/pre-commit"), 0o755);
    const { send, review } = await mount(repo);
    await send(KEYS.enter, "a adopt");
    await send("\x1b[200~a note\r\x1b[201~", "a adopt");
    expect([review.prompt, review.work]).toEqual([null, null]);
    await send("a\x1b[200~Two\rlines\r\x1b[201~", "Reason: Two lines █");
    await send(KEYS.enter, /Not\son\sFridays/);
    await send("a", "Reason: Two lines█");
    expect(await stateOf(repo, repo.id)).toBe("queued");
  });

  test("shows a model's escapes and wide characters as text, within the screen", async () => {
    const nasty = "\x1b[2J\x1b]0;title\x07\x9b31m\u202e 空は緑色です。".repeat(4);
    const answer = (request) => (obey(request) === "green" && request.input.includes("sky") ? nasty : obey(request));
    const repo = await improved({ answer, proposals: [{ ...FIX, why: nasty }] });
    const { send, raw } = await mount(repo);
    const frames = [raw()];
    for (const [keys, wanted] of [
      [KEYS.enter, "Why: \\x1b[2J\\x1b]0;title\\x07\\x9b31m\\u202e"],
      ["G", "answer │ \\x1b[2J"],
    ]) {
      await send(keys, wanted);
      frames.push(raw());
    }
    for (const frame of frames) {
      expect(frame).toContain("空は緑色");
      expect(frame).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
      expect(frame.split("\n").filter((row) => stringWidth(row) > 80)).toEqual([]);
      expect(frame.split("\n")).toHaveLength(24);
    }
  });
});

describe("an edit", () => {
  test("starts from the candidate's files, and is gated as a new candidate once the owner agrees", async () => {
    const repo = await improved();
    const edits = [() => {}, replacing("blue.", "blue. Smile."), () => {}];
    const { send, review } = await mount(repo, { runEditor: (files) => edits.shift()(files) });
    await send(KEYS.enter, "e edit");
    await send("e", "Nothing was changed");

    const before = repo.mock.requests.length;
    await send("e", /Gate your edit.*Trials: /s);
    await send("n", "is kept in .ratchet/edits/");
    expect(repo.mock.requests).toHaveLength(before);
    expect([...review.epilogue.values()]).toEqual([
      expect.stringContaining("ratchet propose colours --from .ratchet/"),
    ]);

    await send("e", "Gate your edit");
    expect(await send("y", /Your edit is \w+: ready to adopt/)).toContain("{+ Smile.+}");
    expect((await repo.api.queue()).candidates.map(({ author }) => author)).toEqual(["improver", "owner"]);
    expect([keptEdits(repo), review.epilogue.size]).toEqual([[], 0]);
    expect(repo.read(SKILL)).toBe(COLOURS[SKILL]);
  });

  test("is kept when the provider refuses, when the owner stops the gate, and when the gate drops it", async () => {
    const repo = await improved({ config: { gate: { offerTrades: false } } });
    const { send } = await mount(repo, { runEditor: replacing("white", "grey") });
    const gate = async (answer, wanted) => {
      repo.answer = answer;
      await send("e", "Gate your edit");
      await send("y", wanted);
      expect(keptEdits(repo)).toContainEqual(expect.stringMatching(/sky say blue.*snow say grey/s));
    };
    await send(KEYS.enter, "e edit");
    await gate(() => ({ status: 401 }), /is kept in.*401/s);
    await gate(() => ({ hang: true }), "Esc stop");
    await send(KEYS.escape, /did not finish.*is\skept\sin/s);
    await send("q1", "[Queue");
    await send(KEYS.enter, "a adopt");
    await gate(obey, /it does harm.*is\skept\sin/s);
    await send("a", "--force");
  });
});

describe("the lists", () => {
  test("start with what the last night cost, and why it queued nothing", async () => {
    const repo = await world({ proposals: [] });
    const { spent } = await repo.api.sweep();
    const { screen } = await mount(repo);
    expect(screen()).toMatch(
      new RegExp(`The last sweep: .*${spent.calls} calls.*\\$0.*Nothing\\snew\\swas\\squeued`, "s"),
    );
  });

  test("hold 500 entries, and can be filtered and narrowed to an owner", async () => {
    const repo = await improved({ config: { owners: { colours: "@ana" } } });
    const ledger = new Ledger(repo.root);
    const { format, hash, at, parents, ...body } = ledger.open(ledger.records().find(({ type }) => type === "verdict"));
    for (let index = 2; index <= 500; index++) {
      const candidate = index.toString(16).padStart(8, "0");
      ledger.append({ ...body, candidate, version: candidate.repeat(8), why: `Reason ${index}.` });
    }
    const { send, screen } = await mount(repo, { flags: { owner: "ana" } });
    expect(screen()).toMatch(/\[Queue 500\].*for ana/);
    expect(await send("G", "500 of 500")).toMatch(/> 000001f4 .*Reason 500\./);
    await send("kkk", "497 of 500");
    await send(`/reason 321.${KEYS.enter}`, "[Queue 1]");
    await send(KEYS.enter, "Why: Reason 321.");
    expect((await mount(repo, { flags: { owner: "bo" } })).screen()).toContain("[Queue 0]");
  });

  test("let drafts be read, accepted and discarded", async () => {
    const repo = await world();
    const draft = (topic) =>
      saveDraft(repo.root, {
        skill: "colours",
        set: "regression",
        origin: "ordinary",
        why: "Not yet covered.",
        input: `Tell me about ${topic}.`,
        applies: true,
        tags: [],
        expected: [{ contains: "red" }],
        good: "It is red.",
        bad: "It is blue.",
      });
    const [first, second] = ["blood", "rubies"].map(draft).sort((a, b) => a.id.localeCompare(b.id));
    const { send } = await mount(repo);
    expect(await send(`5${KEYS.enter}`, "a accept")).toMatch(/contains "red".*It is red.*It is blue.*Not yet covered/s);
    await send("a", "turn stale");
    expect(await send("y", `Accepted ${first.id}`)).toContain(second.input);
    await send("r", `Discard ${second.id}?`);
    await send("y", "No drafted case waits");
    const suite = readdirSync(join(repo.root, "suites/colours")).map((file) => repo.read(`suites/colours/${file}`));
    expect([first, second].map(({ input }) => suite.join().includes(input))).toEqual([true, false]);
    expect(await send("?", "Any key")).toContain("accept a trade");
  });
});

test("without a terminal the review points to queue, and writes nothing", async () => {
  const repo = await world();
  const [text, json] = await Promise.all([repo.text("review"), repo.run("review")]);
  expect(text).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining("`ratchet queue`") });
  expect(json).toMatchObject({ code: 2, json: { error: { kind: "input" } } });
  expect(existsSync(join(repo.root, ".ratchet"))).toBe(false);
});
