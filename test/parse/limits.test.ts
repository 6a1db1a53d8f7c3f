import { expect, it } from "vitest";
import { suiteOf } from "../suite/support.js";

it.each(
  [
    ["c.yaml", "- 1\n".repeat(1_950_000), "more than 1,000,000 values"],
    ["c.json", `[${"1,".repeat(1_000_000)}1]`, "more than 1,000,000 values"],
    ["c.jsonl", "1\n".repeat(100_001), "more than 100,000 cases"],
    ["c.csv", `input\n${"a\n".repeat(100_001)}`, "more than 100,000 cases"],
    ["d.json", `[{"input": "a", "expected": [${"null,".repeat(100_000)}1]}]`, "more than 100,000 values"],
  ].map(([name, text, message]) => ({ name, text, message })),
)("refuses a $name past the limits", async ({ name, text, message }) => {
  await expect(suiteOf({ [`suites/a/${name}`]: text })).rejects.toThrow(message);
});
