import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { commandAgent } from "../../src/agent/command.js";
import { agentImprover } from "../../src/improver/agent.js";
import { commandImprover } from "../../src/improver/command.js";
import { openWorkspace } from "../../src/workspace/workspace.js";
import { folder, makeCall } from "../support/builders.js";
import { makeBrief, makeExample, PROPOSAL, stored } from "./briefs.js";

const prints = (value) => `console.log(${JSON.stringify(JSON.stringify(value))});`;

describe("a command improver", () => {
  async function run(
    script,
    { brief = makeBrief(), call = makeCall(), command = [process.execPath, "improver.cjs"] } = {},
  ) {
    const root = folder({ "improver.cjs": script });
    return { root, result: await commandImprover({ provider: "command", command }, { root }).propose(brief, call) };
  }

  test("reads the brief in the repository's root, with the owner's environment, for one call", async () => {
    const call = makeCall();
    const failure = makeExample("long", { subject: { tags: ["adversarial"], files: stored({ "a.txt": "A" }) } });
    const brief = makeBrief({
      failures: [failure],
      rejected: [{ proposal: PROPOSAL, patch: "", reason: "Curt.", byOwner: true }],
    });
    const script = `const fs = require("fs");
      fs.writeFileSync("seen.json", JSON.stringify({ ...JSON.parse(fs.readFileSync(0)), home: process.env.HOME }));`;
    const { root, result } = await run(script + prints(PROPOSAL), { brief, call });
    expect(result.value).toEqual({ proposals: [PROPOSAL] });
    expect(call.meter.calls).toBe(1);
    expect(JSON.parse(readFileSync(join(root, "seen.json")))).toMatchObject({
      home: process.env.HOME,
      skill: { name: "notes", files: { "references/style.md": "Dates are ISO 8601.\n" } },
      failures: [
        {
          case: {
            id: "long",
            input: failure.case.input,
            tags: ["adversarial"],
            applies: true,
            files: { "a.txt": "A" },
          },
          expected: failure.expected,
          feedback: failure.feedback,
          transcript: failure.transcript,
          output: "Answer to long.",
        },
      ],
      passing: [{ case: { id: "short" } }],
      rejected: [{ ...PROPOSAL, reason: "Curt." }],
    });
  });

  test.each([
    [prints({ giveUp: "No tool." }), { value: { giveUp: "No tool." } }],
    ['console.log("Hello")', { value: { unusable: expect.stringContaining("Hello") } }],
    ["", { value: { unusable: expect.stringContaining("empty") } }],
    [
      prints({ file: "SKILL.md", find: 1, replace: "", why: "" }),
      { value: { unusable: expect.stringContaining("Missing: find") } },
    ],
    [
      `${prints(PROPOSAL)} console.error("No disk"); process.exitCode = 4`,
      { fault: { kind: "outage", message: expect.stringMatching(/4: No disk/) } },
    ],
  ])("that runs %s", async (script, expected) => expect((await run(script)).result).toMatchObject(expected));

  test("that is missing is fatal", async () => {
    expect((await run("", { command: ["./missing"] })).result.fault).toMatchObject({
      kind: "fatal",
      message: expect.stringContaining("./missing"),
    });
  });

  test("is ended by the signal, and not started past the budget", async () => {
    const hung = await run("setInterval(() => {}, 1000)", { call: makeCall({ signal: AbortSignal.timeout(200) }) });
    expect(hung.result.fault.kind).toBe("aborted");
    const { root, result } = await run('require("fs").writeFileSync("ran", "")', { call: makeCall({ limit: 0 }) });
    expect(result.fault.kind).toBe("budget");
    expect(existsSync(join(root, "ran"))).toBe(false);
  });
});

test("an agent as improver works in a copy of the visible files, which is then removed", async () => {
  const script = `const files = require("fs").readdirSync(".", { recursive: true }).filter((path) => path.endsWith(".md"));
    const why = JSON.stringify(files.sort());
    console.log("My proposal:", JSON.stringify({ file: "skill/SKILL.md", find: "a", replace: "b", why }));`;
  const root = folder({ "agent.cjs": script, "heldout/notes/secret.md": "Unseen." });
  const agent = commandAgent({ provider: "command", command: [process.execPath, "agent.cjs"] }, { root });
  let place = root;
  const open = (files) => {
    const workspace = openWorkspace({ root, files, sandbox: { kind: "none", shell: false }, network: false });
    place = workspace.path();
    return workspace;
  };
  const brief = makeBrief({ failures: [makeExample("../long")] });
  const [proposal] = (await agentImprover(agent, open).propose(brief, makeCall())).value.proposals;
  const files = JSON.parse(proposal.why);
  expect(proposal.file).toBe("SKILL.md");
  expect(files).toEqual(["failures/1--long.md", "passing/1-short.md", "skill/SKILL.md", "skill/references/style.md"]);
  expect(existsSync(place)).toBe(false);
});
