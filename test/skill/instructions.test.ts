import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { instructionsOf, withoutInstructions } from "../../src/skill/instructions.js";

const split = (text) => instructionsOf(text).map(({ kind, text }) => `${kind}: ${text}`);
const markdown = fc
  .array(
    fc.constantFrom(
      "\n",
      "\n",
      "\n\n",
      "\r\n",
      " ",
      "  ",
      "- ",
      "1. ",
      "# ",
      "> ",
      "```",
      "`",
      "|",
      "---",
      "Go. ",
      "word",
      "好。",
      "😀",
      "**",
    ),
    { maxLength: 40, size: "max" },
  )
  .map((parts) => parts.join(""));

describe("instructionsOf", () => {
  test.each([
    ["front matter", "\uFEFF---\r\nname: a\r\n---\r\nGo.\r\n", ["sentence: Go."]],
    ["wrapped sentences", "Read it\nfirst. Then act!", ["sentence: Read it\nfirst.", "sentence: Then act!"]],
    [
      "full stops that end nothing",
      "Use e.g. Node 20.1 or `a. B` etc. and stop.",
      ["sentence: Use e.g. Node 20.1 or `a. B` etc. and stop."],
    ],
    ["CJK", "先读文件。然后回答！", ["sentence: 先读文件。", "sentence: 然后回答！"]],
    [
      "lists",
      "Do:\n- One. Two\n  more\n  - Inner\n1. Last",
      ["sentence: Do:", "item: - One. Two\n  more", "item: - Inner", "item: 1. Last"],
    ],
    [
      "tables",
      "| a | b |\n|---|---|\n| 1 | 2 |\n| 3 | 4 |",
      ["heading: | a | b |\n|---|---|", "row: | 1 | 2 |", "row: | 3 | 4 |"],
    ],
    [
      "nested fences",
      "````md\n```\n\n# No. No.\n```\n````\nGo.",
      ["code: ````md\n```\n\n# No. No.\n```\n````", "sentence: Go."],
    ],
    ["an open fence", "~~~\na\n\nb\n", ["code: ~~~\na\n\nb"]],
    [
      "headings and rules",
      "# A\nGo.\n\n---\n\nB\n===\n<rules>",
      ["heading: # A", "sentence: Go.", "heading: B\n===", "heading: <rules>"],
    ],
    ["labelled lines", "**Tone**: dry\n**Length**: short", ["sentence: **Tone**: dry", "sentence: **Length**: short"]],
  ])("reads %s", (_, text, expected) => expect(split(text)).toEqual(expected));

  test("gives exact spans, in order, that miss no word", () => {
    fc.assert(
      fc.property(markdown, (text) => {
        let [end, between] = [0, ""];
        for (const instruction of instructionsOf(text, 0)) {
          expect(instruction.start).toBeGreaterThanOrEqual(end);
          expect(text.slice(instruction.start, instruction.end)).toBe(instruction.text);
          expect(instruction.text).toMatch(/^\S(.*\S)?$/s);
          between += text.slice(end, instruction.start);
          end = instruction.end;
        }
        expect(between + text.slice(end)).not.toMatch(/\p{L}/u);
      }),
    );
  });
});

describe("withoutInstructions", () => {
  test.each([
    ["A. B. C.\n", [1], "A. C.\n"],
    ["A. B.\n", [1], "A.\n"],
    ["A.\n\nB. C.\n\nD.\n", [2, 1, 1], "A.\n\nD.\n"],
    ["- a\r\n  - b\r\n- c\r\n", [1], "- a\r\n- c\r\n"],
    ["\uFEFFA.\nB.\n", [0], "\uFEFFB.\n"],
  ])("takes from %j the instructions %j", (text, indexes, expected) => {
    const all = instructionsOf(text);
    expect(
      withoutInstructions(
        text,
        indexes.map((index) => all[index]),
      ),
    ).toBe(expected);
  });

  test("removes the chosen text and otherwise only space", () => {
    fc.assert(
      fc.property(markdown, fc.func(fc.boolean()), (text, choose) => {
        const chosen = instructionsOf(text).filter(({ start }) => choose(start));
        const kept = text.split("").filter((_, at) => !chosen.some(({ start, end }) => start <= at && at < end));
        expect(withoutInstructions(text, chosen).replace(/\s/g, "")).toBe(kept.join("").replace(/\s/g, ""));
      }),
    );
  });
});
