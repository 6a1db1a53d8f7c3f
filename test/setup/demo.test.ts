import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { ratchet } from "../../src/index.js";
import { folder } from "../support/builders.js";
import { at, start } from "../support/repo.js";

test("a replay goes through the real gate, is labelled as one, and leaves a proposal to adopt", async () => {
  const { code, json } = await start(["demo", "--replay", "--json"], { cwd: folder() }).done;
  expect([code, json.replayed, json.skills[0].outcome]).toEqual([0, true, "queued"]);
  const repo = at(json.directory);
  const [{ id }] = (await repo.api.queue()).candidates;
  expect((await repo.api.show({ id })).bindings.answered).toEqual([expect.stringMatching(/SmolLM2.*\(replayed\)$/)]);

  // The replay and the example in this repository are the same recorded run.
  const [example] = (await ratchet().queue()).candidates;
  expect(json.skills[0].candidates.at(-1)).toMatchObject({
    version: example.version,
    reasons: example.reasons,
    trials: example.trials,
  });
  await repo.api.adopt({ id, reason: "Right" });
  expect(repo.git("status", "--porcelain")).toBe("");
});

test("with no way to get the model, the demo says so and replays", async () => {
  const unusable = `${folder({ file: "" })}/file/cache`;
  const { code, stdout, stderr } = await start(["demo"], { cwd: folder(), env: { RATCHET_CACHE: unusable } }).done;
  expect(code).toBe(0);
  expect(stderr).toMatch(/The local model cannot be used[\s\S]*This is a replay/);
  expect(stdout).toMatch(/^A replay of a recorded run of HuggingFaceTB/);
});

test("the example in this repository is current, under the demo's agent", async () => {
  const agentOf = (file) => parse(readFileSync(file, "utf8")).agent;
  expect(agentOf("ratchet.yaml")).toEqual(agentOf("demo/ratchet.yaml"));
  expect((await ratchet().queue()).candidates).toMatchObject([{ skill: "shop-policy", state: "queued" }]);
});
