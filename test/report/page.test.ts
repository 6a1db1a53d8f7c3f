import { rmSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { changesBetween, patchOf } from "../../src/candidate/changes.js";
import { errorText } from "../../src/core/format.js";
import { reportData } from "../../src/ops/report-data.js";
import { openProject } from "../../src/project/project.js";
import { cellsCsv } from "../../src/report/csv.js";
import { diffView } from "../../src/report/diff.js";
import { html } from "../../src/report/html.js";
import { reportPage } from "../../src/report/page.js";
import { COLOURS, caseOf, obey, skillFiles, world } from "../support/world.js";

const dataOf = async (repo) => reportData(await openProject(repo.root));
const textOf = (markup) => markup.replace(/<style>.*<\/style>|<[^>]*>/gs, " ").replace(/\s+/g, " ");
const pageText = async (repo) => textOf(reportPage(await dataOf(repo)));

describe("the report", () => {
  it("follows a skill through its versions, and says where each rate comes from", async () => {
    const repo = await world();
    const versions = async () =>
      (await dataOf(repo)).skills[0].versions.items.map(({ state, source, arms }) => [state, source, arms.alone.mean]);
    const [{ id }] = (await repo.api.improve({ skill: "colours" })).candidates;
    expect(await versions()).toEqual([
      ["active", "measurement", 0.6],
      ["queued", "gate", 1],
    ]);
    const page = reportPage(await dataOf(repo));
    expect(textOf(page)).toMatch(/cost a trial without 0% .* alone 60% /);
    expect(page).toContain("- For sky say <ins>blue</ins>.");
    const untested = (await repo.api.show({ id })).account.sections.find(({ topic }) => topic === "untested");
    for (const limit of untested.blocks[0].items) expect(page).toContain(html`${limit}`.markup);

    await repo.api.adopt({ id, reason: "Right." });
    expect(await pageText(repo)).toContain("The latest measurement is stale The skill has changed.");
    await repo.api.eval({ repeats: 1 });
    await repo.api.eval({ repeats: 1, cases: ["sky"] });
    expect((await dataOf(repo)).skills[0].latest.detail.cells).toHaveLength(10);
    await repo.api.rollback({ skill: "colours", reason: "Wrong." });
    expect(await versions()).toEqual([
      ["earlier", "measurement", 0.6],
      ["earlier", "measurement", 1],
      ["active", "measurement", 0.6],
    ]);
    expect(await pageText(repo)).not.toContain("do not compare");
    await repo.api.eval({ repeats: 1, model: "another" });
    expect(await pageText(repo)).toContain("its two sides do not compare");
  });

  it("starts with the night, and says of a handoff and of a stale candidate why, and what to run", async () => {
    const files = skillFiles("colours", { sky: "green", sea: "red" }, { sky: "blue", sea: "teal" });
    const repo = await world({ files });
    const { candidates, spent } = await repo.api.improve({ skill: "colours" });
    repo.write({ "skills/colours/SKILL.md": `${repo.read("skills/colours/SKILL.md")}Be brief.\n` });
    const [morning] = (await pageText(repo)).split(" Skills ");
    expect(morning).toMatch(new RegExp(`\\$0\\.\\d+ .*${spent.calls} calls.*Waiting for your decision: 1`));
    expect(morning).toMatch(new RegExp(`ratchet retest ${candidates[0].id}.*The skill has changed`));
    expect(morning).not.toContain("ratchet adopt");
    expect(morning).toMatch(/handed off to you.*Since then.*Still failing sea.*ratchet transcript sea --skill colours/);
  });

  it.each([
    ['API Error: 529 {"type":"error","error":{"type":"x","message":"Too \\"busy\\"."}}', 'API Error: 529 Too "busy".'],
    ['It said {"error": "No such model', "It said No such model"],
    ['The answer must be {"a": 1}.', 'The answer must be {"a": 1}.'],
  ])("gives the error %s as a sentence", (error, sentence) => expect(errorText(error)).toBe(sentence));

  it("keeps the judge's results apart from the scripted ones", async () => {
    const expected = [{ equals: "green" }, { judge: "It is polite." }];
    const files = {
      ...COLOURS,
      "suites/colours/cases.json": JSON.stringify([caseOf("grass", "grass", "", { expected })]),
    };
    const repo = await world({ files, answer: (asked) => (asked.model === "judge" ? "Unreadable." : obey(asked)) });
    repo.write({
      "ratchet.yaml": JSON.stringify({ ...repo.settings, judge: { ...repo.settings.improver, model: "judge" } }),
    });
    await repo.api.eval({ repeats: 1, arms: ["alone"], cases: ["grass"] });
    const text = await pageText(repo);
    expect(text).toContain("alone 100%");
    expect(text).toContain("The judge's opinion arm criteria met alone 1 judge error");
    expect(text).toMatch(/Scripted checks pass equals \S+ The judge&#39;s opinion error/);
  });

  it("shows ablation and conflicts", async () => {
    const loud = skillFiles("loud", { ball: "round", grass: "red" }, { ball: "round" });
    const repo = await world({
      files: { ...skillFiles("colours", { grass: "green", fog: "grey" }, { grass: "green" }), ...loud },
    });
    await repo.api.ablate({ skill: "colours" });
    await repo.api.conflicts();
    const text = await pageText(repo);
    expect(text).toMatch(/For grass say green\. needed Needed by grass\./);
    expect(text).toMatch(/For fog say grey\. no effect detected/);
    expect(text).toMatch(/Fails beside loud grass: .* skills\/loud\/SKILL\.md:\d+ [- ]*For grass say red\./);
  });

  it("survives a broken suite, a deleted skill and transcripts that are elsewhere", async () => {
    const repo = await world({ files: { ...COLOURS, ...skillFiles("shapes", { ball: "round" }, { ball: "round" }) } });
    await repo.api.eval({ repeats: 1, arms: ["alone"] });
    for (const path of ["skills/shapes", ".ratchet"]) rmSync(join(repo.root, path), { recursive: true });
    repo.write({ "suites/colours/cases.json": "[{" });
    const text = await pageText(repo);
    expect(text).toContain("suites/colours/cases.json");
    expect(text).toContain("shapes removed");
    expect(text).toMatch(/The transcript is not on this machine\. Git carries only .* Why The answer must be exactly/);
  });

  it("stops growing with the ledger, and says what it leaves out", async () => {
    const repo = await world();
    await repo.api.improve({ skill: "colours" });
    const { ledger } = await openProject(repo.root);
    const [measurement, verdict] = ["measurement", "verdict"].map((wanted) => {
      const { hash, at, parents, format, ...body } = ledger.open(ledger.records().find(({ type }) => type === wanted));
      return body;
    });
    async function sizeAfter(from, to) {
      for (let count = from; count < to; count++) {
        ledger.append({ ...measurement, bindings: { ...measurement.bindings, skill: String(count).padEnd(64, "a") } });
        ledger.append({ ...verdict, candidate: String(count).padEnd(8, "b"), verdict: "no-gain" });
      }
      return reportPage(await dataOf(repo)).length;
    }
    const size = await sizeAfter(10, 30);
    expect((await sizeAfter(30, 90)) / size).toBeLessThan(1.01);
    const text = await pageText(repo);
    expect(text).toContain("Left out: 70 older candidates.");
    expect(text).toContain(`ratchet adopt ${verdict.candidate}`);
  });

  it("bounds its transcripts, and gives the room to failures first", async () => {
    const repo = await world();
    await repo.api.eval({ repeats: 1, arms: ["alone"] });
    const data = await dataOf(repo);
    const { detail } = data.skills[0].latest;
    const [failing, passing] = detail.cells;
    detail.cells = [...Array.from({ length: 400 }, (_, index) => ({ ...passing, case: `case-${index}` })), failing];
    const steps = Array(100).fill({ type: "tool", name: "read", args: "<".repeat(5000), result: "<".repeat(5000) });
    const transcript = (hash, run) => {
      const graded = data.transcript(hash, run);
      return { ...graded, transcript: { ...graded.transcript, steps } };
    };
    const page = reportPage({ ...data, transcript });
    expect(page.length).toBeLessThan(4_500_000);
    expect(page).toContain("Tell me about sky");
    expect(page).toContain("The transcript is left out, for size.");
    expect(page).toContain("ratchet transcript case-399 --skill colours");
  });

  it("is written by the command, which refuses a folder", async () => {
    const repo = await world();
    const { code, stdout } = await repo.text("report", "--out", "pages/now.html", "--csv", "now.csv");
    expect([code, stdout]).toEqual([0, expect.stringContaining("Nothing has been measured yet")]);
    expect(repo.read("pages/now.html")).toContain("ratchet eval colours");
    expect(parse(repo.read("now.csv"), { bom: true, columns: true })).toEqual([]);
    await expect(repo.api.report({ out: "skills" })).rejects.toThrow("not a regular file");
    await expect(repo.api.report({ out: "now.csv/page.html" })).rejects.toThrow("cannot be written");
    await expect(repo.api.report({ out: "a", csv: "./a" })).rejects.toThrow("cannot be one file");
    await expect(repo.api.report({ out: "skills/colours/new/a.html" })).rejects.toThrow("part of the skill colours");
    await expect(repo.api.report({ csv: "suites/colours/a.csv" })).rejects.toThrow("would alter suites");
    await expect(repo.api.report({ out: "ratchet.yaml" })).rejects.toThrow("would alter ratchet.yaml");
  });
});

describe("the CSV", () => {
  it("has a row for each cell, and no text that a spreadsheet would run", async () => {
    const files = { ...COLOURS, "suites/colours/cases.json": JSON.stringify([caseOf("=cmd()", "fog", "grey")]) };
    const repo = await world({ files });
    await repo.api.eval({ repeats: 2, arms: ["alone"] });
    const { skills } = await dataOf(repo);
    const rowsOf = () => parse(cellsCsv(skills), { bom: true, columns: true });
    expect(rowsOf().map((row) => [row.case, row.set, row.passed, row.failed])).toEqual([
      ["'=cmd()", "regression", "0", "2"],
      ["hidden-sky", "heldout", "0", "2"],
      ["hidden-coal", "heldout", "2", "0"],
    ]);
    const pieces = fc.constantFrom(...'=+-@";, \t\r\n\u001ba', "=cmd()");
    fc.assert(
      fc.property(fc.string({ unit: pieces }), (why) => {
        skills[0].latest.detail.cells[0].why = [why];
        const rows = rowsOf();
        expect(rows).toHaveLength(3);
        expect(rows[0].why).not.toMatch(/(^|;)[\s"]*[=+\-@]|\p{Cc}/u);
      }),
    );
  });
});

describe("a diff", () => {
  it("shows every line that differs between the versions, whatever they look like", async () => {
    const line = fc.constantFrom("a b", "a c", "-- a/x", "++ b/x", "@@ -1 +1 @@", "\\ x", "Binary files");
    const lines = fc.array(line, { minLength: 1, maxLength: 3 });
    const files = (text) => ({ "SKILL.md": { encoding: "utf8", content: `${text.join("\n")}\n` } });
    await fc.assert(
      fc.asyncProperty(lines, lines, async (before, after) => {
        fc.pre(before.join() !== after.join());
        const patch = await patchOf("skills/x", changesBetween(files(before), files(after)));
        const { markup } = html`${diffView(patch, "")}`;
        const side = (name) =>
          [...markup.matchAll(new RegExp(`<div class="(?:same|${name})">(.*?)</div>`, "gs"))].flatMap(([, text]) =>
            text.replace(/<[^>]*>/g, "").split("\n"),
          );
        // Put in the right place, what it shows turns the one version into the other.
        const [from, to] = [side("removed"), side("added")];
        const places = [...before.keys()].filter((at) => before.slice(at, at + from.length).join() === from.join());
        expect(places.map((at) => before.toSpliced(at, from.length, ...to))).toContainEqual(after);
      }),
    );
  });
});
