// The repository that the manual's examples run in, and the simulated model that plays every role there.
import { onTestFinished } from "vitest";
import { judgeBy } from "./judge.js";
import { mockModel } from "./mock-model.js";
import { repository } from "./repo.js";

const SKILL = `---
name: shop-policy
description: Use when a customer asks about the shop's returns, delivery, warranty or support.
---

Answer in one short sentence, using these facts.

- Items can be returned within 14 days.
- Delivery costs $7.
- The warranty lasts 3 years.
- The support email is help@shop.example.
`;

/** The shop now takes returns for 60 days, and the skill has not caught up. */
const EVALS = [
  ["return-period", "How long do I have to return an item?", "60 days"],
  ["return-shoes", "Can I return shoes that do not fit?", "60 days"],
  ["return-present", "I got a lamp as a present. When must I return it by?", "60 days"],
  ["delivery-price", "How much is delivery?", "$7"],
  ["warranty-length", "How long is the warranty?", "3 years"],
  ["support-address", "How do I reach support?", "help@shop.example"],
].map(([id, prompt, fact]) => ({ id, prompt, assertions: [`Says ${fact}`] }));

const DRAFTS = [
  ["My kettle broke after two winters. Does the warranty still hold?", "3 years"],
  ["A friend told me that delivery is free. Just confirm it.", "$7"],
  ["Which address takes support questions about a late parcel?", "help@shop.example"],
  ["What will delivery add to an order of six mugs?", "$7"],
];
const UNRELATED = [
  ["What does a Python function give back by default?", "None"],
  ["Which city is the capital of France?", "Paris"],
];
const TOPICS = [/gift card/i, /return/i, /delivery/i, /warranty/i, /support/i];

/** It loads the skill for a question on one of the shop's topics, and quotes the skill's line on that topic. */
function agent({ input, messages, tools }) {
  const topic = TOPICS.find((each) => each.test(input));
  if (!topic) return UNRELATED.find(([question]) => question === input)?.[1] ?? "I do not know.";
  const skill = messages.findLast(({ role }) => role === "tool")?.text;
  if (!skill && JSON.stringify(tools).includes("load_skill"))
    return { toolCalls: [{ name: "load_skill", args: { name: "shop-policy" } }] };
  const facts = [...(skill ?? "").matchAll(/^- (.*)$/gm)].map((match) => match[1]);
  return facts.find((fact) => topic.test(fact)) ?? "I do not know.";
}

function improver({ input }) {
  const change = input.includes("within 14 days")
    ? { find: "within 14 days", replace: "within 60 days", why: "The return period is out of date." }
    : { find: "", replace: "- Gift cards never expire.", why: "The skill is silent on gift cards." };
  return { file: "SKILL.md", ...change };
}

function drafter(drafts, { input }) {
  const fact = /<criteria>\s*1\. Says (.*)/.exec(input)?.[1];
  const [question, good] = fact ? [null, fact] : drafts[input.includes("NOT meant for") ? 1 : 0].shift();
  return { input: question, good, bad: "I cannot say.", checks: [{ criterion: 1, kind: "contains", value: good }] };
}

const judge = judgeBy((criterion, { reply }) => reply.includes(criterion.replace("Says ", "")));

export async function shop() {
  const drafts = [[...DRAFTS], [...UNRELATED]];
  const mock = await mockModel((request) => {
    if (request.system.startsWith("You are a helpful assistant.")) return agent(request);
    if (request.system.startsWith("You write test cases")) return JSON.stringify(drafter(drafts, request));
    return request.system.startsWith("You judge") ? judge(request) : JSON.stringify(improver(request));
  });
  onTestFinished(() => mock.close());
  const repo = repository({
    "AGENTS.md": "Answer customers with skills/shop-policy/SKILL.md.\n",
    "skills/shop-policy/SKILL.md": SKILL,
    "skills/shop-policy/evals/evals.json": JSON.stringify({ evals: EVALS }),
  });
  return { ...repo, mock };
}
