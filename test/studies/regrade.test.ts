import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { recordsOfKind, SOUND, saying } from "../support/studies.js";
import { caseOf, obey, world } from "../support/world.js";

const CASES = "suites/colours/cases.json";
const suite = (...cases) => ({ [CASES]: JSON.stringify(cases) });
const withFile = (id, expected, content = "one") => caseOf(id, id, expected, { files: { "a.txt": { content } } });
const regraded = async (repo, input) => (await repo.api.regrade(input)).skills[0];

describe("regrade", () => {
  const isDecoy = ({ input }) => !input.includes("REPLY:\n```\nblue");
  const met = (count, met = true) =>
    JSON.stringify({
      judgments: [1, 2, 3].slice(0, count).map((criterion) => ({ criterion, evidence: "Yes.", met })),
    });

  test.each([
    ["is down", { status: 400 }],
    ["is unreadable", "Fine, I think."],
    ["answers one of three", met(1)],
  ])("mends a run whose judge %s, with no new trial", async (_name, broken) => {
    let reply = broken;
    const repo = await world({
      files: SOUND,
      answer: (request) => (request.model === "judge" ? (isDecoy(request) ? met(3, false) : reply) : obey(request)),
    });
    repo.write({
      ...suite({ ...withFile("sky"), expected: [{ judge: ["Short", "True", "Kind"] }] }),
      "suites/colours/suite.yaml": "judge: {gates: true}\n",
      "ratchet.yaml": JSON.stringify({ ...repo.settings, judge: { ...repo.settings.improver, model: "judge" } }),
    });
    const measured = await repo.api.eval({ arms: ["alone"] });
    expect(measured.skills[0].arms.alone).toMatchObject({ errors: 3, failed: 0 });
    expect((await regraded(repo)).arms).toMatchObject([{ after: { errors: 3, failed: 0 } }]);

    reply = met(3);
    const { arms, errors } = await regraded(repo, { resume: true });
    expect(arms).toMatchObject([{ before: { errors: 3 }, after: { passed: 3 }, judgments: { passed: 9 } }]);
    expect(errors).toEqual([]);
    expect(repo.trials().filter(({ model }) => model === "agent")).toHaveLength(3);
  });

  test("follows changed checks, and skips a case whose input or files changed", async () => {
    const sky = { ...withFile("sky"), expected: [{ equals: "azure" }, { "file-exists": "a.txt" }] };
    const cases = [sky, withFile("grass", "green"), caseOf("snow", "snow", "white"), caseOf("coal", "coal", "black")];
    const repo = await world({ files: { ...SOUND, ...suite(...cases) } });
    await repo.api.eval({ arms: ["alone"] });
    sky.expected[0].equals = "blue";
    repo.write(suite(sky, withFile("grass", "green", "two"), { ...cases[2], input: "And snow?" }));

    const { code, json } = await repo.run("regrade");
    expect([code, json.spent.calls, repo.trials().length]).toEqual([0, 0, 12]);
    expect(json.skills[0].changed).toMatchObject([{ case: "sky", before: "fail", after: "pass", trials: 3 }]);
    expect(Object.fromEntries(json.skills[0].skipped.map((row) => [row.case, row.why]))).toEqual({
      grass: "The case's files have changed.",
      snow: "The case's input has changed.",
      coal: "The case no longer exists.",
    });

    sky.expected[1]["file-exists"] = "b.txt";
    repo.write(suite(sky));
    expect((await regraded(repo, { run: json.run })).arms).toMatchObject([{ after: { ungraded: 3 } }]);
  });

  test("with a suite that was never committed, skips only a changed case that has files", async () => {
    const repo = await world({ files: SOUND });
    repo.write(suite(withFile("sky", "blue"), withFile("grass", "green"), caseOf("snow", "snow", "white")));
    await repo.api.eval({ arms: ["alone"] });
    repo.write(suite(withFile("sky", "blue"), withFile("grass", "green", "two"), caseOf("snow", "snow", "grey")));
    expect(await regraded(repo)).toMatchObject({ trials: 6, failing: ["snow"], skipped: [{ case: "grass" }] });
  });
});

describe("judge", () => {
  test("records an operator's word on a case or a run, in mode manual", async () => {
    const repo = await world({ files: SOUND });
    await repo.api.eval({ arms: ["alone"], cases: ["sky"] });
    const { hash, run } = (await repo.api.log()).records.find(({ type }) => type === "run");
    const { code, json } = await repo.run("judge", "colours", "--case", "snow", "--fail", "--reason", "Too curt");
    expect([code, json]).toMatchObject([0, { mode: "manual", outcome: "fail", by: "Owner <owner@example.com>" }]);
    const pass = { skill: "colours", pass: true, reason: "Read it all" };
    expect(await repo.api.judge({ ...pass, run: hash.slice(0, 8) })).toMatchObject({ run, case: null });
    expect((await recordsOfKind(repo, "judgment")).map(({ mode }) => mode)).toEqual(["manual", "manual"]);

    await expect(repo.api.judge(pass)).rejects.toThrow(/--case, --run/);
    await expect(repo.api.judge({ ...pass, case: "sky", fail: true })).rejects.toThrow(/either/);
    await expect(repo.api.judge({ ...pass, case: "skye" })).rejects.toThrow(/Did you mean "sky"/);
    await expect(repo.api.judge({ ...pass, case: "snow", run })).rejects.toThrow(/has no case "snow"/);
  });

  test("is shown apart in explain and the report, counts for nothing, and goes stale", async () => {
    const repo = await world({ files: SOUND });
    await repo.api.eval({ repeats: 1 });
    await repo.api.judge({ skill: "colours", case: "snow", fail: true, reason: "Too <b>curt" });
    const explained = async () => (await repo.api.explain({ skill: "colours" })).skills[0];
    expect(await explained()).toMatchObject({
      tested: "proven",
      judgments: [{ case: "snow", outcome: "fail", moved: [] }],
    });
    repo.write(saying({ snow: "grey" }));
    expect((await repo.text("explain", "colours")).stdout).toMatch(
      /judged by hand.*\n.*fail, the case snow: Too <b>curt\n.*Owner.*Stale\. The skill has changed\./,
    );
    await repo.api.report({ out: "report.html" });
    expect(repo.read("report.html")).toMatch(/Judged by hand.*stale.*the case snow.*Too &lt;b&gt;curt/);

    repo.write({ "ratchet.yaml": JSON.stringify({ ...repo.settings, deployments: { all: ["colours", "gone"] } }) });
    expect((await repo.api.explain({ skill: "colours" })).findings).toMatchObject([{ code: "missing-skill" }]);

    const name = readdirSync(join(repo.root, "ledger/records")).find((each) => each.includes("study"));
    repo.write({ [`ledger/records/${name}`]: repo.read(`ledger/records/${name}`).replaceAll("curt", "long") });
    expect((await repo.text("explain", "colours")).stdout).toContain("This record has been altered");
  });
});
