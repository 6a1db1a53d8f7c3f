import { describe, expect, test } from "vitest";
import { skillText } from "../support/builders.js";
import { RIGHT, recordsOfKind, SKILL, SOUND } from "../support/studies.js";
import { obey, rule, rules, skillFiles, world } from "../support/world.js";

describe("ablate", () => {
  const files = {
    ...skillFiles("colours", {}, { sky: "blue", grass: "green", moon: "unsure" }, { snow: "white" }),
    [SKILL]: skillText("colours", `# Colours\n\n${rules(RIGHT)}\n- ${rule("grass", "red")}\n- Be kind.`),
  };

  test("marks each instruction, and queues the removal of a harmful one", async () => {
    const repo = await world({ files });
    const found = await repo.api.ablate({ skill: "colours" });
    const [candidate] = found.candidates;
    expect(found.instructions).toMatchObject([
      { line: 8, effect: "needed", neededBy: ["sky"] },
      { effect: "none-detected" },
      { effect: "none-detected" },
      { effect: "harmful", harms: ["grass"], candidate: candidate.id },
      { effect: "none-detected" },
    ]);
    expect(found.passWithoutSkill).toEqual(["moon"]);
    expect(found.notes.join()).toContain("no licence to delete");
    expect(candidate).toMatchObject({ author: "ablation", verdict: "improved", state: "queued" });
    expect(repo.git("diff", "--numstat", "HEAD", candidate.branch)).toBe(`0\t1\t${SKILL}`);
    const heldout = repo.trials().filter(({ input }) => input.includes("hidden"));
    expect(heldout.every(({ system }) => !system.includes("Skill:") || system.includes(rules(RIGHT)))).toBe(true);

    await repo.api.reject({ id: candidate.id, reason: "Keep it" });
    const again = await repo.api.ablate({ skill: "colours" });
    expect(again.candidates).toEqual([]);
    expect(again.notes.join()).toContain("Keep it");
  });

  test("runs a case with no skill only as often as the search leaves that in doubt", async () => {
    const files = skillFiles("colours", RIGHT, { sky: "blue", moon: "unsure", sun: "yellow" });
    const repo = await world({ files });
    expect((await repo.api.ablate({ skill: "colours" })).passWithoutSkill).toEqual(["moon"]);
    const unaided = repo.trials().filter(({ system }) => !system.includes("Skill:"));
    expect(unaided.map(({ input }) => /about (\w+)/.exec(input)[1]).sort()).toEqual(["moon", "sun", "sun", "sun"]);
  });

  test("names the error in an outage, and calls no instruction idle", async () => {
    const repo = await world({ files: SOUND, answer: () => ({ status: 400 }) });
    const { code, stdout } = await repo.text("ablate", "colours");
    expect(code).toBe(3);
    expect(stdout).toMatch(/not settled.*The first error: .*400/s);
    expect(stdout).not.toContain("no effect detected");
  });

  test("is incomplete when the budget ends, and resumes without paying twice", async () => {
    const repo = await world({ files: SOUND });
    const { code, stdout } = await repo.text("ablate", "colours", "--max-calls", "30");
    expect(code).toBe(3);
    expect(stdout).toContain("cut the search short");
    const resumed = await repo.api.ablate({ skill: "colours", resume: true });
    expect(resumed.instructions.map(({ effect }) => effect)).toEqual(["needed", "needed", "needed"]);
    expect(resumed.spent.trials).toBe(repo.trials().length);
  });
});

describe("calibrate", () => {
  test("finds the flaky case, and says what the gate can detect and at what cost", async () => {
    let turn = 0;
    const answer = (request) => (request.input.includes("snow") && turn++ % 2 ? "grey" : obey(request));
    const repo = await world({ files: skillFiles("colours", { ...RIGHT, sky: "red" }, RIGHT), answer });
    const found = await repo.api.calibrate({ skill: "colours" });
    expect(found.flaky).toMatchObject([{ case: "snow", passed: 3, failed: 3 }]);
    expect(found.noise).toBeGreaterThan(0.1);
    expect(found.gain.size).toBeGreaterThan(0);
    expect(found.gain.usd).toBeCloseTo(found.gain.trials * found.cost.usd);
    expect(repo.trials()).toHaveLength(18);
    expect(await recordsOfKind(repo, "calibration")).toHaveLength(1);
  });

  test("gives no figures during an outage", async () => {
    const repo = await world({ files: SOUND, answer: () => ({ status: 400 }) });
    expect(await repo.api.calibrate({ skill: "colours" })).toMatchObject({ complete: false, noise: null });
  });
});
