import { describe, expect, test } from "vitest";
import { ConflictsDetail } from "../../src/core/studies.js";
import { Ledger } from "../../src/ledger/ledger.js";
import { folder, skillText } from "../support/builders.js";
import { byTopic, loading, ON_DEMAND, RIGHT, recordsOfKind, SHAPES, SOUND, saying } from "../support/studies.js";
import { change, obey, rule, rules, skillFiles, world } from "../support/world.js";

describe("conflicts", () => {
  test("bisects a deployment to the skill and the two instructions", async () => {
    const crowd = ["d", "e", "f", "g", "h"].map((name) => saying({ [name]: "x" }, name));
    const files = Object.assign({}, SOUND, ...crowd, saying({ rain: "wet", sky: "grey", fog: "thick" }, "weather"));
    const repo = await world({ files });
    const { code, stdout } = await repo.text("conflicts");
    expect(code).toBe(1);
    expect(stdout).toContain("colours's sky passes alone and fails beside weather. They were loaded together.");
    expect(stdout).toContain(`colours says (skills/colours/SKILL.md:6): "- ${rule("sky", "blue")}"`);
    expect(stdout).toContain(`weather says (skills/weather/SKILL.md:7): "- ${rule("sky", "grey")}"`);
    const [record] = await recordsOfKind(repo, "conflicts");
    expect(ConflictsDetail.parse(new Ledger(repo.root).open(record).detail).conflicts).toHaveLength(1);
  });

  test("names the error in an outage, and does not say that there is no conflict", async () => {
    const repo = await world({ files: { ...SOUND, ...SHAPES }, answer: () => ({ status: 400 }) });
    const { code, stdout } = await repo.text("conflicts");
    expect(code).toBe(3);
    expect(stdout).toMatch(/incomplete.*The first error: .*400/s);
    expect(stdout).not.toContain("no conflict");
  });

  test("shows the descriptions, once for all cases, when another skill takes the requests", async () => {
    const answer = loading(({ system }) => [system.includes("- thief:") ? "thief" : "colours"]);
    const repo = await world({ files: { ...SOUND, ...saying({ a: "b" }, "thief") }, agent: ON_DEMAND, answer });
    const [{ conflicts }] = (await repo.api.conflicts()).deployments;
    expect(conflicts).toMatchObject([{ culprits: ["thief"], loadedTogether: false }]);
    expect(conflicts[0].cases).toHaveLength(3);
    expect(conflicts[0].instructions.map(({ part }) => part)).toEqual(["description", "description"]);
  });

  test("says that skills which were installed together were never loaded together", async () => {
    const files = { ...SOUND, ...SHAPES, ...saying({ ...RIGHT, snow: "red" }) };
    const repo = await world({ files, agent: ON_DEMAND, answer: loading(byTopic) });
    const [deployment] = (await repo.api.conflicts({ deployment: "all" })).deployments;
    expect(deployment).toMatchObject({ conflicts: [], complete: true, skills: [{ failingAlone: ["snow"] }, {}] });
    expect(deployment.limits).toEqual([expect.stringContaining("never loaded together")]);
    await expect(repo.api.conflicts({ deployment: "al" })).rejects.toThrow(/Did you mean "all"/);
  });
});

describe("a candidate that fails only beside other skills", () => {
  const WRONG = { ...RIGHT, sky: "green" };
  const files = { ...skillFiles("colours", WRONG, RIGHT), ...saying({ a: "b" }, "other") };
  files["skills/terse/SKILL.md"] = skillText("terse", "- Be kind.\n- Hush when told to be vivid.\n- Be quick.");
  const clash = (request) =>
    /Be vivid[\s\S]*Hush when/.test(request.system) && request.input.includes("snow") ? "…" : obey(request);
  const vivid = { ...change("sky", "green", "blue"), replace: `${rule("sky", "blue")} Be vivid.` };

  test("names the other skill and both instructions to the owner, and not to the improver", async () => {
    const repo = await world({ files, answer: clash, proposals: [vivid] });
    const [{ verdict, reasons }] = (await repo.api.improve({ skill: "colours" })).candidates;
    expect(verdict).toBe("regressed");
    expect(reasons.join("\n")).toMatch(/fails beside terse.*\ncolours says .*Be vivid.*\nterse says .*Hush when/);
    expect(repo.briefs()).toHaveLength(2);
    expect(JSON.stringify(repo.briefs())).not.toContain("Hush");
  });

  test("shows its changed instruction beside the neighbour's, when it breaks the neighbour's case", async () => {
    const repo = await world({ files: { ...SOUND, ...SHAPES } });
    const from = folder({ "SKILL.md": skillText("shapes", rules({ ball: "round", die: "square", sky: "grey" })) });
    const { reasons } = await repo.api.propose({ skill: "shapes", from });
    expect(reasons.join("\n")).toMatch(/sky passes alone and fails beside shapes.*\n.*sky say blue.*\n.*sky say grey/);
  });

  test("keeps its verdict when the search is stopped", async () => {
    const probing = ({ system }) => system.includes("Skill: terse") !== system.includes("Skill: other");
    const repo = await world({ files, answer: (request) => (probing(request) ? { status: 401 } : clash(request)) });
    const from = folder({ "SKILL.md": skillText("colours", `${rules(RIGHT)}\n- Be vivid.`) });
    const { verdict, reasons } = await repo.api.propose({ skill: "colours", from });
    expect(repo.trials().some(probing)).toBe(true);
    expect([verdict, reasons[0]]).toEqual(["regressed", expect.stringContaining("broke snow")]);
    expect(reasons.join()).not.toContain("terse");
  });
});
