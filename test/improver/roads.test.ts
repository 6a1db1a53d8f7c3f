// Every part of a held-out case is marked with "zq", and no improver may meet the mark, whatever road it takes.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { connect } from "../mcp/client.js";
import { folder, skillText } from "../support/builders.js";
import { COLOURS, caseOf, FIX, obey, rules, skillFiles, world } from "../support/world.js";

const INPUT = "Tell me about ball, and zqinput the parcel that went to Oslo last week.";
const FIXTURE = "customer,balance\nzqfixture Ada,1200\nGrace,900\nAlan,35\nEdsger,7\n";
const REPORT = `zqid-parcel (alone, held out)\ninput: ${INPUT}\nafter, pass: round zqoutput\n`;

/** The neighbour's held-out case has been copied into the folder of `colours`, in part and whole. */
const FILES = {
  ...COLOURS,
  ...skillFiles("shapes", { ball: "round" }, { ball: "round" }),
  "heldout/shapes/cases.json": JSON.stringify([
    { id: "zqid-parcel", input: INPUT, files: ["accounts.dat"], expected: "round" },
  ]),
  "heldout/shapes/accounts.dat": FIXTURE,
  "skills/colours/references/accounts.dat": FIXTURE,
  "skills/colours/references/notes.md": `Skies vary.\n\nSomeone once asked: ${INPUT}\n`,
};
const answer = (request) => obey(request) + (request.input.includes("zq") ? " zqoutput" : "");
const leaky = (more = {}) => world({ files: FILES, answer, config: { repeats: 1 }, ...more });

/** A program that keeps its input and every file in `.`, which is a CLI's workspace, and then gives up. */
function spy(provider, baseUrl) {
  const place = folder();
  const log = join(place, "heard");
  const reply = JSON.stringify({ giveUp: "No idea." });
  const script = `const fs = require("fs");
    const paths = ${provider === "command" ? "[]" : 'fs.readdirSync(".", { recursive: true })'};
    const files = paths.filter((path) => fs.statSync(path).isFile()).map((path) => path + fs.readFileSync(path));
    fs.appendFileSync(${JSON.stringify(log)}, fs.readFileSync(0) + files.join());
    console.log(${JSON.stringify(provider === "command" ? reply : JSON.stringify({ type: "result", result: reply, usage: { output_tokens: 3 } }))});`;
  const command = [process.execPath, join(folder({ "spy.cjs": script }), "spy.cjs")];
  return {
    role: { provider, command, ...(provider !== "command" && { baseUrl }) },
    heard: () => readFileSync(log, "utf8"),
  };
}

function useImprover(repo, improver) {
  repo.write({ "ratchet.yaml": JSON.stringify({ ...repo.settings, improver }) });
  repo.commit();
}

test.each(["improve", "sweep"])("a model that reads every file through %s meets no mark", async (command) => {
  const reads = ["references/accounts.dat", "references/notes.md"].map((path) => ({
    name: "read_file",
    args: { path },
  }));
  const repo = await leaky({ proposals: [{ toolCalls: reads }, FIX] });
  const result = await repo.api[command](command === "improve" ? { skill: "colours" } : {});
  const heard = JSON.stringify(repo.briefs().map(({ body }) => body));
  expect(JSON.stringify(result)).toContain('"outcome":"queued"');
  expect(heard).toContain("Skies vary.");
  expect(heard).not.toContain("zq");
});

test.each(["command", "claude-code"])("a %s improver meets no mark", async (provider) => {
  const repo = await leaky();
  const { role, heard } = spy(provider, repo.mock.url);
  useImprover(repo, role);
  await repo.api.improve({ skill: "colours" });
  expect(heard()).toContain("Skies vary.");
  expect(heard()).not.toContain("zq");
});

test.each([
  ["a neighbour's input", "Think of zqinput the parcel that went."],
  ["an answer", "It still says unsure zqoutput."],
])("an owner's reason that quotes %s from a held-out case is withheld from the next night", async (_, reason) => {
  const own = JSON.stringify([caseOf("zqid-fog", "fog", "grey")]);
  const repo = await leaky({ files: { ...FILES, "heldout/colours/more.json": own } });
  const [{ id }] = (await repo.api.improve({ skill: "colours" })).candidates;
  await repo.api.reject({ id, reason });
  await repo.api.improve({ skill: "colours" });
  const heard = JSON.stringify(repo.briefs().map(({ body }) => body));
  expect(heard).toContain("Rejected by the owner");
  expect(heard).not.toContain("zq");
});

test("a report that was saved in a skill's folder stops its night before an improver is asked", async () => {
  const repo = await leaky({ files: { ...FILES, "skills/colours/report.txt": REPORT } });
  await expect(repo.api.improve({ skill: "colours" })).rejects.toThrow(/holds the held-out case zqid-parcel/);
  expect(JSON.stringify(await repo.api.sweep())).toContain("holds the held-out case zqid-parcel");
  expect(repo.briefs()).toEqual([]);
});

test("a change that copies a held-out fixture is refused, and nothing of it is stored", async () => {
  const repo = await leaky();
  repo.write({ "draft/SKILL.md": skillText("shapes", rules({ ball: "round" })), "draft/copy.dat": FIXTURE });
  await expect(repo.api.propose({ skill: "shapes", from: "draft", why: "An example." })).rejects.toThrow(/held-out/);
  expect(repo.git("status", "--porcelain")).toBe("?? draft/");
});

test("an agent that reads everything over MCP meets no mark", async () => {
  const repo = await leaky({ files: { ...FILES, "skills/colours/report.txt": REPORT } });
  const { client, call, heard } = await connect(repo.root);
  await call("read", { skill: "colours" });
  await call("eval", { transcripts: true });
  for (const { uri } of (await client.listResources()).resources) await client.readResource({ uri });
  expect(heard.join()).toContain("Skies vary.");
  expect(heard.join()).not.toContain("zq");
});
