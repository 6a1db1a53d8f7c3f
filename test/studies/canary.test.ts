import { describe, expect, test } from "vitest";
import { draw, simulate } from "../../src/gate/simulate.js";
import { confirmDrops } from "../../src/studies/drop.js";
import { seeded } from "../../src/util/random.js";
import { RIGHT, recordsOfKind, SOUND, saying } from "../support/studies.js";
import { caseOf, obey, world } from "../support/world.js";

const tagged = Object.entries(RIGHT).map(([topic, answer]) =>
  caseOf(topic, topic, answer, { tags: topic === "snow" ? [] : ["canary"] }),
);
const files = { ...SOUND, "suites/colours/cases.json": JSON.stringify(tagged) };
const canary = async (repo, input) => (await repo.api.canary(input)).skills[0];
const bindings = ({ moved }) => moved.map(({ binding }) => binding);

describe("canary", () => {
  test("compares with the evidence at adoption, and names the binding that moved", async () => {
    const repo = await world({ files: { ...files, ...saying({ ...RIGHT, sky: "green" }) } });
    const [{ id }] = (await repo.api.improve({ skill: "colours" })).candidates;
    await repo.api.adopt({ id, reason: "Good" });
    const before = repo.trials().length;
    expect(await canary(repo)).toMatchObject({ verdict: "held", reference: { source: "adoption" }, moved: [] });
    expect(repo.trials().length - before).toBe(6);

    repo.write(saying({ sky: "grey" }, "weather"));
    const { code, stdout } = await repo.text("canary");
    expect(code).toBe(1);
    expect(stdout).toMatch(/drop on sky \(together[\s\S]*Changed since then: neighbour\.[\s\S]*weather now ships/);
    expect((await recordsOfKind(repo, "canary")).map(({ mode }) => mode)).toEqual(["canary", "canary"]);
  });

  test("vets a new model against the latest measurement, and blames an edit on the skill", async () => {
    const answer = (request) => (request.model === "next" ? "unsure" : obey(request));
    const repo = await world({ files, answer });
    expect(await canary(repo)).toMatchObject({ verdict: "inconclusive", reference: null });
    await repo.api.eval();
    await repo.api.eval({ model: "next" });
    const vetted = await canary(repo, { model: "next" });
    expect([vetted.verdict, bindings(vetted)]).toEqual(["regressed", ["model"]]);
    repo.write(saying({ ...RIGHT, grass: "red" }));
    const edited = await canary(repo);
    expect([edited.verdict, bindings(edited)]).toEqual(["regressed", ["skill"]]);
    await expect(repo.api.canary({ tag: "smoke" })).rejects.toThrow(/tagged "smoke"/);
  });

  test("clears a run of bad luck on fresh trials, and takes an outage for no drop", async () => {
    const repo = await world({ files });
    await repo.api.eval();
    let unlucky = 3;
    repo.answer = (request) => (request.input.includes("sky") && unlucky-- > 0 ? "grey" : obey(request));
    expect(await canary(repo)).toMatchObject({ verdict: "held", cells: [{ mark: "retried" }, { mark: null }] });
    repo.answer = () => ({ status: 400 });
    expect((await canary(repo)).verdict).toBe("inconclusive");
  });
});

describe("on six simulated cases that passed at 0.9, with three trials each", () => {
  function alarms(rates) {
    const random = seeded(7);
    const count = (rate) => {
      const passed = [0, 1, 2].filter(() => random() < rate).length;
      return { passed, failed: 3 - passed };
    };
    const worlds = Array.from({ length: 1000 }, () => {
      const plan = confirmDrops(rates.map((rate) => ({ before: count(0.9), now: count(rate) })));
      return simulate(plan, (cell) => draw(rates[cell], random)).answer;
    });
    return worlds.filter(({ dropped, eroded }) => dropped.length > 0 || eroded).length / worlds.length;
  }

  test("no change raises an alarm at most 2% of the time", () => {
    expect(alarms(Array(6).fill(0.9))).toBeLessThanOrEqual(0.02);
  });

  test("a broken case, or a loss on all, is caught at least 80% of the time", () => {
    expect(alarms([0.05, ...Array(5).fill(0.9)])).toBeGreaterThanOrEqual(0.8);
    expect(alarms(Array(6).fill(0.4))).toBeGreaterThanOrEqual(0.8);
  });
});
