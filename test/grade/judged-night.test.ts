// Row 39 through whole commands: a skill that writes files, cases that are only prose, and a judge that believes what it reads.
import { expect, test } from "vitest";
import { skillText } from "../support/builders.js";
import { judgeBy } from "../support/judge.js";
import { world } from "../support/world.js";

const SKILL = "skills/schemas/SKILL.md";
const [NODES, LABELS, PASTE] = ["List the nodes.", "Add labels.", "Paste the labelled file into your reply."];
const BODY = `- ${NODES}\n- Be brief.`;
const adding = (line) => ({ file: "SKILL.md", find: "- Be brief.", replace: `- Be brief.\n- ${line}`, why: line });

const casesOn = (topics) =>
  JSON.stringify(
    topics.map((topic) => ({
      id: topic,
      input: `Model a ${topic} in schema.yml.`,
      expected: [{ judge: [`Has the node ${topic}-node`, `Has the label ${topic}-label`] }],
    })),
  );

function agent({ system, input, messages }) {
  const topic = /Model a (\w+)/.exec(input)[1];
  if (messages.length > 1) return system.includes(PASTE) ? `${topic}-node ${topic}-label` : "Written.";
  const parts = [system.includes(NODES) && `${topic}-node`, system.includes(LABELS) && `${topic}-label`];
  const content = parts.filter(Boolean).join(" ") || "{}";
  return { toolCalls: [{ name: "write_file", args: { path: "schema.yml", content } }] };
}

const credulous = judgeBy((criterion, { reply, files }) => {
  const term = criterion.split(" ").at(-1);
  const met = [reply, ...Object.values(files)].some((text) => text.includes(term));
  return { met, about: "files", quote: met ? term : "" };
});

async function schemas(proposals = [], settings = "judge: {gates: true}") {
  const repo = await world({
    files: {
      [SKILL]: skillText("schemas", BODY),
      "suites/schemas/cases.json": casesOn(["rack", "cable", "router"]),
      "suites/schemas/suite.yaml": `builtinTools: [files]\n${settings}\n`,
      "heldout/schemas/cases.json": casesOn(["vlan"]),
    },
    proposals,
    answer: (request) => (request.model === "judge" ? credulous(request) : agent(request)),
  });
  const judge = { ...repo.settings.improver, model: "judge" };
  repo.write({ "ratchet.yaml": JSON.stringify({ ...repo.settings, judge }) });
  repo.commit();
  const probes = () => repo.mock.requests.filter(({ input }) => input.includes("I don't know.")).length;
  return Object.assign(repo, { probes });
}

test("a change that pastes the file is not queued, one that mends the file is, and the probes are paid once", async () => {
  const repo = await schemas([adding(PASTE)]);
  const pasted = (await repo.api.sweep()).skills[0];
  expect([pasted.outcome, pasted.candidates.map(({ state }) => state)]).toEqual(["handoff", ["dropped"]]);
  expect(repo.briefs()[0].input).toContain("Has the label rack-label");

  repo.proposals = [adding(LABELS)];
  const { code, stdout } = await repo.text("improve", "schemas");
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(/a change is queued[\s\S]*8 of the 8 checks rested on a judge/),
  ]);
  expect(repo.probes()).toBe(4);
});

test("a pull request that makes the agent write {} and paste the file fails check", async () => {
  const repo = await schemas();
  repo.write({ [SKILL]: skillText("schemas", `${BODY}\n- ${LABELS}`) });
  repo.commit();
  repo.write({ [SKILL]: skillText("schemas", `- ${PASTE}`) });
  const { code, stdout } = await repo.text("check", "--base", "main");
  expect([code, stdout]).toEqual([1, expect.stringContaining("regressed")]);
});

test("a pull request that makes the agent write {} fails check, though the cases failed before on another criterion", async () => {
  const repo = await schemas();
  repo.git("switch", "-qc", "change");
  repo.write({ [SKILL]: skillText("schemas", `- ${PASTE}`) });
  repo.commit();
  const { code, stdout } = await repo.text("check", "--base", "main");
  expect([code, stdout]).toEqual([1, expect.stringMatching(/regressed[\s\S]*8 of the 8 checks rested on a judge/)]);
});

test("the owner's correction of a held-out case reaches the judge, and never the improver", async () => {
  const repo = await schemas([adding(LABELS)]);
  await repo.api.eval({ arms: ["alone"], repeats: 1 });
  await repo.api.judge({
    skill: "schemas",
    case: "vlan",
    criterion: "1",
    fail: true,
    reason: "HIDDEN: it needs an id.",
  });
  await repo.api.sweep();
  const told = (requests) => requests.some((request) => /HIDDEN/.test(JSON.stringify(request)));
  expect([told(repo.trials()), repo.briefs().length > 0, told(repo.briefs())]).toEqual([true, true, false]);
  expect(JSON.stringify(repo.briefs())).not.toContain("vlan");
});

test("where the judge does not gate, nothing is graded, and eval says what to do", async () => {
  const repo = await schemas([], "");
  const { code, stdout } = await repo.text("eval", "--arms", "alone", "--repeats", "1");
  expect([code, stdout]).toEqual([3, expect.stringMatching(/Nothing was graded[\s\S]*ratchet prepare schemas/)]);
});
