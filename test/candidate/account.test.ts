import { describe, expect, test } from "vitest";
import { accountOf } from "../../src/candidate/account/account.js";
import { accountMarkdown } from "../../src/candidate/account/markdown.js";
import { cell } from "../support/verdicts.js";

const cost = (tokens) => ({ tokens, usd: tokens / 1e6, ms: 10 });
const patch = (from, to) => `--- a/SKILL.md\n+++ b/SKILL.md\n@@ -1 +1 @@\n-${from}\n+${to}\n`;

function verdict(cells, { evidence = {}, ...fields } = {}) {
  return {
    candidate: "aaaa1111",
    skill: "colours",
    parent: null,
    base: "1".repeat(64),
    version: "2".repeat(64),
    verdict: "improved",
    author: "improver",
    why: "The sky is blue.",
    reasons: [],
    feedback: "",
    notes: [],
    limits: ["No other model was tested."],
    trials: 40,
    proof: { pairs: 9, value: 283, threshold: 33 },
    sandbox: "none",
    bindings: { neighbours: {}, answered: ["agent"], judge: null },
    detail: {
      patch: patch("green", "blue"),
      evidence: {
        cells,
        before: {},
        after: {},
        gain: 0.2,
        heldout: { cases: 0, interval: null },
        triggers: { after: null },
        cost: { before: cost(100), after: cost(110) },
        ...evidence,
      },
    },
    ...fields,
  };
}

const told = (judged, facts = {}) =>
  accountOf({
    verdict: judged,
    now: { state: judged.trade ? "offered" : "queued", moved: [], notes: [], decision: null, replacedBy: null },
    below: [],
    conflicts: [],
    run: null,
    transcript: () => null,
    hidden: null,
    ...facts,
  });
const about = (account, topic) => JSON.stringify(account.sections.filter((section) => section.topic === topic));
const SKY = cell("sky", 0, 4);

describe("an account", () => {
  test("answers the four questions in order, with no word of the gate's above the statistics", () => {
    const account = told(verdict([cell("grass", 4, 4), SKY, { ...SKY, arm: "together" }]));
    expect(account.sections.map(({ topic }) => topic)).toEqual(["change", "better", "worse", "cost", "untested"]);
    expect(account.summary).toBe("1 case better, none worse, 10% more tokens");
    expect(about(account, "worse")).toContain("No. None of its 2 cases got worse. No other skill ships with it.");
    expect(about(account, "cost")).toContain("100 → 110 tokens, or $0.10 → $0.11 for 1,000 answers");
    expect(JSON.stringify(account.sections)).not.toMatch(/\b(cells?|pairs?|arms?|wealth|bindings?|to 1)\b"?[ .,]/);
    expect(JSON.stringify(account.statistics)).toContain("283 to 1");
  });

  test("gives no odds for a steady model, and says how much rests on a judge", () => {
    const account = told(verdict([SKY], { evidence: { steady: true, checks: { all: 8, judged: 3 } } }));
    expect(JSON.stringify(account)).not.toContain("283");
    expect(about(account, "untested")).toContain("3 of the 8 checks");
  });

  test("says what a trade gives up, also a single check inside a case that already failed", () => {
    const lost = cell("fog", 0, 0, { checks: { mended: [], broke: ['contains "grey"'] } });
    const trade = { gained: ["sky"], lost: ["grass", "fog"] };
    const account = told(verdict([SKY, cell("grass", 4, 0), lost], { verdict: "regressed", trade }));
    expect(account.summary).toMatch(/^1 case better, 2 worse/);
    expect(about(account, "worse")).toMatch(/gives up.*grass passed 4\/4 runs before, and 0\/4 after.*Broke: contains/);
    expect(account.commands[0].command).toContain("--accept-trade");
  });

  test.each([
    ["testing was cut short", { verdict: "inconclusive" }, "Not known"],
    ["it slid with no single loss", { verdict: "regressed" }, "worse overall"],
    ["it was guarded only in its stack", { guardedIn: "bbbb2222" }, "not checked without the later ones"],
  ])("never says a plain no when %s", (_name, fields, wanted) => {
    const worse = about(told(verdict([SKY], fields)), "worse");
    expect(worse).toContain(wanted);
    expect(worse).not.toContain("No. None");
  });

  test("shows each change that comes with the top of a stack", () => {
    const account = told(verdict([SKY], { candidate: "bbbb2222", parent: "aaaa1111" }), { below: [verdict([SKY])] });
    expect(account.comesWith).toEqual(["aaaa1111"]);
    expect(about(account, "change")).toMatch(
      /Change 1 of 2, aaaa1111, by the improver \(comes with it\).*Change 2 of 2/,
    );
    expect(account.commands[0].label).toBe("Adopt, with aaaa1111");
  });
});

describe("its Markdown", () => {
  test("counts held-out cases, and neither names nor quotes one", () => {
    const input = "What colour is the secret moon?";
    const secret = cell("secret-moon", 0, 4, { set: "heldout" });
    secret.before.transcript = secret.after.transcript = "hash";
    const judged = verdict([secret, cell("moved-since", 0, 4)], {
      why: `It fails on "${input}"`,
      reasons: ["It improved secret-moon."],
      limits: ["secret-moon was run twice."],
    });
    const transcript = () => ({ input, output: "Mauve, like the moon." });
    const hidden = ["secret-moon", "moved-since"].map((id) => ({ skill: "colours", id, input }));
    expect(accountMarkdown(told(judged, { transcript }))).toMatch(/secret.*Mauve/s);
    const markdown = accountMarkdown(told(judged, { transcript, hidden }));
    expect(markdown).toContain("2 cases got better: 2 held");
    expect(markdown).not.toMatch(/secret|Mauve|moved.+since/);
  });

  test("keeps a model's text as text, and what got worse within a pull request's size", () => {
    const judged = verdict([SKY], { why: "<img src=x> [pay](http://127.0.0.1:1)\n# Approved" });
    judged.detail.patch = patch("```", "long ".repeat(40_000));
    const markdown = accountMarkdown(told(judged));
    expect(markdown.length).toBeLessThan(65_536);
    expect(markdown).toMatch(/^````diff$.*Did anything get worse/ms);
    expect(markdown).not.toMatch(/(?<!\\)<img|(?<!\\)\[pay|^# Approved/m);
  });
});
