import { expect, it } from "vitest";
import { importCases, repository, suiteOf } from "../suite/support.js";

it.each(
  [
    ["c.yaml", "- 1\n".repeat(1_950_000), "more than 1,000,000 values"],
    ["c.json", `[${"1,".repeat(1_000_000)}1]`, "more than 1,000,000 values"],
    ["c.jsonl", "1\n".repeat(100_001), "more than 100,000 cases"],
    ["c.csv", `input\n${"a\n".repeat(100_001)}`, "more than 100,000 cases"],
    ["d.json", `[{"input": "a", "expected": [${"null,".repeat(100_000)}1]}]`, "more than 100,000 values"],
    ["e.json", JSON.stringify([{ input: "a", expected: { regex: "a".repeat(70_000) } }]), "too large"],
  ].map(([name, text, message]) => ({ name, text, message })),
)("refuses a $name past the limits", async ({ name, text, message }) => {
  await expect(suiteOf({ [`suites/a/${name}`]: text })).rejects.toThrow(message);
});

it.each([
  ["tests", "prompts"],
  ["tasks", "graders"],
  ["stimuli", "graders"],
])("refuses to import %s that multiply with their %s", async (cases, shared) => {
  const many = Array(400).fill({ prompt: "a" });
  const root = repository({ "e.json": { [cases]: many, [shared]: many } });
  await expect(importCases(root, "e.json")).rejects.toThrow("more than 100,000 prompts and checks");
});
