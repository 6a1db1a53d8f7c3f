import { expect, it } from "vitest";
import { holdsCases } from "../../src/core/eval-shape.js";

const holds = (path, content) =>
  holdsCases(path, () => (typeof content === "string" ? content : JSON.stringify(content)));

it.each([
  ["evals/quality-eval.json", { evals: [{ prompt: "P" }] }],
  ["test-prompts.json", [{ id: 1, prompt: "P" }]],
  ["evaluations/notes.json", { skills: ["notes"], query: "P", expected_behavior: ["B"] }],
  ["data.json", { notes: { cases: [{ task: "P", assertions: ["A"] }] } }],
  ["answers.jsonl", '{"input": "P", "target": "7"}\n{"input": "Q", "target": "8"}'],
  ["tests/sums.csv", "Our sums\nid;Input;Expected\n1;P;7"],
  ["routing.yaml", "providers: [echo]\ntests: [file://t/*.yaml]"],
  ["one.yaml", "inputs: { prompt: P }\ngraders: [{ type: text }]"],
  ["when.yaml", "should_trigger_prompts: [P]"],
  ["broken.json", '[{"prompt": "P", "assertions": ["A"]'],
])("%s holds cases", (path, content) => {
  expect(holds(path, content)).toBe(true);
});

it.each([
  ["assets/prompts.json", [{ name: "cat", prompt: "A cat" }]],
  ["assets/quiz.json", [{ question: "Q", expected: "A", rubric: "R" }]],
  ["references/examples.yaml", "- { input: a, output: b }"],
  ["evals.schema.json", { properties: { prompt: { type: "string" }, assertions: { type: "array" } } }],
  ["evals/grading.json", { expectations: [{ text: "A", passed: true }] }],
  ["prices.csv", "input,output\n1,5"],
  ["latest.json", [{ query: "Q", target: "T" }]],
  ["notes.md", "prompt: P\nassertions: [A]"],
])("%s is the skill's own data", (path, content) => {
  expect(holds(path, content)).toBe(false);
});
