import fc from "fast-check";
import stringWidth from "string-width";
import { describe, expect, test } from "vitest";
import { patchRows } from "../../src/candidate/account/diff.js";
import { patchOf } from "../../src/candidate/changes.js";
import { Activity, keptLines } from "../../src/tui/activity.js";
import { diffLines } from "../../src/tui/diff.js";
import { fit, line, paragraph } from "../../src/tui/text.js";
import { textOf } from "./support.js";

const pieces = [
  "a",
  "word",
  " ",
  "  ",
  "\n",
  "\t",
  "\r",
  "漢",
  "字かな",
  "e\u0301",
  "👩‍🔬",
  "\x1b[31m",
  "\x9b",
  "\u202e",
];
const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 60, size: "max" }).map((all) => all.join(""));
const widths = fc.integer({ min: 4, max: 60 });

describe("text", () => {
  test("wraps within the width, with no control character, and loses nothing", () => {
    fc.assert(
      fc.property(texts, widths, (text, width) => {
        const wrapped = textOf(paragraph(text, width));
        for (const row of wrapped.split("\n")) expect(stringWidth(row)).toBeLessThanOrEqual(width);
        expect(wrapped).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
        expect(wrapped.replace(/\s/g, "")).toBe(textOf([line(text)]).replace(/\s/g, ""));
      }),
    );
  });

  test("fits a column exactly", () => {
    fc.assert(fc.property(texts, widths, (text, width) => stringWidth(textOf([fit(line(text), width)])) === width));
  });
});

describe("the diff", () => {
  const file = (content) => (content === null ? null : { encoding: "utf8", content });
  const diff = async (before, after, path = "SKILL.md") =>
    textOf(diffLines(patchRows(await patchOf("s", [{ path, before: file(before), after: file(after) }])), 200, false));

  test.each([
    [
      "a phrase",
      "x\nBe very brief now.\n",
      "x\nBe quite thorough now.\n",
      "s/SKILL.md:2\n  x\n- Be [-very brief-] now.\n+ Be {+quite thorough+} now.",
    ],
    ["CJK", "空は緑です\n", "空は青です\n", "+ 空は{+青+}です"],
    ["a character with no shape", "Say yes.\n", "Say yes.\u200b\u{e0041}\n", "{+\\u{200b}\\u{e0041}+}"],
    ["a line like a header", "-- a/x\n", "++ b/y\n", "+ {+++ b+}/{+y+}"],
    ["a file with CRLF", "a\r\nold\r\n", "a\r\nnew\r\n", "  a\n- [-old-]\n+ {+new+}"],
    ["a change of line ends", "a\r\n", "a\n", "- a[-\\u{d}-]"],
    ["a new file", null, "one\ntwo", "s/SKILL.md (new)\n+ one\n+ two"],
    ["a removed file", "one\n", null, "s/SKILL.md (removed)\n- one"],
    ["a new, empty file", null, "", "s/SKILL.md (new)"],
  ])("marks %s", async (_name, before, after, expected) => {
    expect(await diff(before, after)).toContain(expected);
  });

  test("names a binary file, and a file whose name is not ASCII", async () => {
    const patch = await patchOf("s", [{ path: "a.png", before: null, after: { encoding: "base64", content: "AA==" } }]);
    expect(textOf(diffLines(patchRows(patch), 80, false))).toBe("Binary files /dev/null and b/s/a.png differ");
    expect(await diff("a\n", "b\n", "参考.md")).toContain("s/参考.md:1");
  });

  test("shows every word that was added or removed", async () => {
    const words = fc.uniqueArray(fc.nat(40), { maxLength: 30, size: "max" });
    const textFrom = (numbers) => numbers.map((number) => `w${number}x${number % 3 ? " " : "\n"}`).join("");
    await fc.assert(
      fc.asyncProperty(words, words, async (before, after) => {
        const rows = (await diff(textFrom(before), textFrom(after))).split("\n");
        for (const [sign, own, other] of [
          ["-", before, after],
          ["+", after, before],
        ]) {
          const shown = rows.filter((row) => row[0] === sign).join();
          for (const number of own.filter((each) => !other.includes(each))) expect(shown).toContain(`w${number}x`);
        }
      }),
    );
  });
});

describe("the live view", () => {
  const spent = { calls: 7, trials: 5, tokens: 1200, usd: 0.25 };
  const trial = (skill, outcome = "pass") => ({ type: "trial", skill, case: "c", arm: "alone", outcome, spent });

  test("shows downloads, each skill's progress and the spend, and keeps verdicts", () => {
    const activity = new Activity();
    for (const event of [
      { type: "progress", task: "Downloading", done: 5e6, total: 10e6 },
      { type: "phase", skill: "one", phase: "measure", planned: 4 },
      { type: "phase", skill: "two", phase: "screen" },
      trial("one"),
      trial("one", "fail"),
      trial("two"),
      { type: "phase", skill: "two", phase: "prove" },
      trial("two", "error"),
      { type: "verdict", skill: "three", id: "abcd", verdict: "regressed", reasons: ["It broke \x1b[2J."] },
    ]) {
      activity.take(event);
    }
    expect(textOf(activity.lines(80, 10)).split("\n")).toEqual([
      "████████░░░░░░░░  5 of 10 MB  Downloading",
      "one  ████████░░░░░░░░ 2/4  measuring  1 failed",
      "two  trial 2               proving the gain  1 err",
      expect.stringContaining("spent 5 trials, 7 calls, 1,200 tokens, $0.25"),
    ]);
    expect(textOf(activity.kept.flatMap((event) => keptLines(event, 80)))).toBe(
      "three: abcd regressed. It broke \\x1b[2J.",
    );
  });

  test("gives the row of a skill whose loop has ended to one that is at work", () => {
    const activity = new Activity();
    for (const skill of ["busy", "over", "ended"]) activity.take({ type: "phase", skill, phase: "screen" });
    activity.take(trial("over", "error"));
    for (const skill of ["over", "ended"]) activity.take({ type: "phase", skill, phase: "done" });
    expect(textOf(activity.lines(80, 10))).toMatch(/^over +done$/m);
    expect(textOf(activity.lines(80, 3))).toMatch(/^busy .*\nand 2 more, 2 done\n/);
  });

  test("keeps to its height, and prefers the skills that are at work", () => {
    const activity = new Activity();
    for (let index = 0; index < 200; index++)
      activity.take({ type: "phase", skill: `s${index}`, phase: "measure", planned: 2 });
    for (const skill of ["s7", "s3", "s3"]) activity.take(trial(skill));
    expect(textOf(activity.lines(80, 3))).toMatch(/^s7 .* 1\/2 .*\nand 199 more, 1 done\n.*spent.*$/);
  });
});
