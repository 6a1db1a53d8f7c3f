import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { view } from "../../src/cli/views/eval.js";
import { COLOURS, obey, world } from "../support/world.js";

test("eval names the failed check and a command, which shows the steps, the files and each check", async () => {
  const id = "it's $sky";
  const cases = [{ id, input: "Tell me about sky.", expected: [{ "file-exists": "sky.txt" }, { equals: "blue" }] }];
  const write = { toolCalls: [{ name: "write_file", args: { path: "sky.txt", content: "Overcast\u001b[2J" } }] };
  const repo = await world({
    files: {
      ...COLOURS,
      "suites/colours/cases.json": JSON.stringify(cases),
      "suites/colours/suite.yaml": "builtinTools: [files]\n",
    },
    answer: (asked) => (asked.messages.some(({ role }) => role === "tool") ? obey(asked) : write),
  });
  const printed = view(await repo.api.eval({ repeats: 2, cases: [id] }));
  expect(printed).toContain(`${id} (alone) failed equals "blue"\n`);
  expect(printed).toContain(String.raw`ratchet transcript 'it'\''s $sky' --skill colours`);

  const { code, stdout } = await repo.text("transcript", id, "--skill", "colours");
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /alone: fail \(2 runs\)\nasked .*calls +│ write_file.*answer │ green\nadded sky.txt.*Overcast\\x1b.*pass +file-exists.*fail +equals.*without colours/s,
  );
});

test("a case is found in its latest run, in an earlier one and in a candidate, or the reason is given", async () => {
  const repo = await world();
  await expect(repo.api.transcript({ case: "sky" })).rejects.toThrow("ratchet eval");
  const [{ id }] = (await repo.api.improve({ skill: "colours" })).candidates;
  const answers = async (asked) =>
    (await repo.api.transcript({ case: "sky", arm: "alone", ...asked })).trials.map((each) => each.transcript?.output);
  const { run } = await repo.api.transcript({ case: "sky" });
  repo.answer = () => "grey";
  await repo.api.eval({ repeats: 1, cases: ["sky"] });
  await repo.api.eval({ repeats: 1, cases: ["snow"] });
  expect(await answers()).toEqual(["grey"]);
  expect(await answers({ run })).toEqual(["green", "blue"]);
  await expect(answers({ case: "skyy" })).rejects.toThrow("Did you mean sky?");

  rmSync(join(repo.root, ".ratchet"), { recursive: true });
  expect(await answers({ candidate: id })).toEqual(["green", "blue"]);
  expect(await answers()).toEqual([undefined]);
});
