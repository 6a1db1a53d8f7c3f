import { describe, expect, test } from "vitest";
import { History } from "../../src/candidate/history.js";
import { changeIn } from "../../src/core/change.js";

const patch = (out, into, name = "a") =>
  `--- a/skills/${name}/SKILL.md\n+++ b/skills/${name}/SKILL.md\n@@ -1,2 +1,2 @@\n ${name}\n-${out}\n+${into}\n`;

const verdict = (candidate, base, version, more = {}) => ({
  type: "verdict",
  candidate,
  skill: "a",
  parent: null,
  base,
  version,
  verdict: "improved",
  bindings: { neighbours: {} },
  ...more,
});
const decision = (type, id, baseline, version, more = {}) => ({
  type,
  skill: "a",
  candidates: [id],
  by: "Ann",
  reason: type,
  baseline,
  version,
  ...more,
});
const joint = (result, ...verdicts) => ({
  type: "joint",
  verdict: result,
  reasons: [],
  candidates: verdicts.map(({ candidate, skill, version }) => ({ id: candidate, skill, version })),
});

/** Each record follows the one before, unless it names its parents by their places. */
function history(bodies, active = { a: "v0" }) {
  const records = bodies.map((body, index) => ({
    hash: index,
    at: new Date(index).toISOString(),
    parents: index > 0 ? [index - 1] : [],
    ...body,
  }));
  return new History(
    records,
    Object.entries(active).map(([name, version]) => ({ name, version })),
  );
}
const waiting = (past) => [...past.verdicts.values()].filter((each) => past.isWaiting(each)).map((v) => v.candidate);

describe("a rejection belongs to the change", () => {
  const change = changeIn(patch("Say red.", "Say blue."));
  const rejected = [verdict("one", "v0", "v1", { change }), decision("reject", "one", "v0", "v0")];

  test("on any base, whatever its spacing, and no other change", () => {
    const past = history(rejected);
    expect(past.rejection("a", "v1")).toMatchObject({ by: "Ann" });
    expect(past.rejection("a", "v9", patch("Say red.\r", "Say  blue.\r"))).toMatchObject({ by: "Ann" });
    expect(past.rejection("a", "v9", patch("Say red.", "Say green."))).toBeUndefined();
    expect(past.rejection("a", "v9", patch("Say blue.", "Say red."))).toBeUndefined();
  });

  test("under a new name of the skill, but not for another skill", () => {
    const again = (active, records = rejected) =>
      history(records, active).rejection("b", "v9", patch("Say red.", "Say blue.", "b"));
    expect(again({ b: "v8" })).toBeDefined();
    expect(again({ a: "v0", b: "v8" })).toBeUndefined();
    expect(again({ b: "v8" }, [{ ...rejected[0], bindings: { neighbours: { b: {} } } }, rejected[1]])).toBeUndefined();
  });

  test("until an owner who has seen it adopts the change", () => {
    const adoption = decision("adopt", "one", "v0", "v1", { forced: true });
    const seen = history([...rejected, adoption], { a: "v1" });
    expect([seen.rejection("a", "v1"), seen.clashes]).toEqual([undefined, []]);
    for (const unseen of [{ parents: [0] }, { commit: "merged" }])
      expect(history([...rejected, { ...adoption, ...unseen }], { a: "v1" }).clashes).toHaveLength(1);
  });
});

describe("the queue", () => {
  const twice = [verdict("one", "v0", "v1"), verdict("two", "v0", "v1")];

  test("holds a version once, under its latest verdict, and one decision settles both", () => {
    expect(waiting(history(twice))).toEqual(["two"]);
    expect(waiting(history([...twice, twice[0]]))).toEqual(["one"]);
    expect(waiting(history([...twice, decision("reject", "one", "v0", "v0")]))).toEqual([]);
    expect(waiting(history([...twice, decision("adopt", "one", "v0", "v1")], { a: "v1" }))).toEqual([]);
  });

  test("holds a change that leads back to a version adopted earlier", () => {
    const records = [
      ...[verdict("one", "v0", "v1"), decision("adopt", "one", "v0", "v1")],
      ...[verdict("two", "v1", "v2"), decision("adopt", "two", "v1", "v2")],
      verdict("back", "v2", "v1"),
    ];
    expect(waiting(history(records, { a: "v2" }))).toEqual(["back"]);
  });

  test("one rollback takes back the adoptions of two clones", () => {
    const adoption = decision("adopt", "one", "v0", "v1", { parents: [0] });
    const past = history([twice[0], adoption, adoption, decision("rollback", "one", "v1", "v0")], { a: "edited" });
    expect([past.decisions.get("one").type, past.rulings.standing("a")]).toEqual(["rollback", []]);
  });
});

describe("a conflict", () => {
  const [one, two] = [verdict("one", "v0", "v1"), verdict("two", "w0", "w1", { skill: "b" })];
  const found = [one, two, joint("regressed", one, two)];
  const shownOn = (...more) => {
    const past = history([...found, ...more], { a: "v0", b: "w0" });
    return [...past.verdicts.values()].filter((each) => past.conflictsOf(each).length > 0).map((v) => v.candidate);
  };

  test("stays on both through later verdicts and guards, and on what builds on them", () => {
    expect(shownOn()).toEqual(["one", "two"]);
    expect(shownOn(one, two, joint("held", one), joint("inconclusive", one, two))).toEqual(["one", "two"]);
    expect(shownOn(verdict("top", "v1", "v2", { parent: "one" }))).toEqual(["one", "two", "top"]);
  });

  test("ends when they hold together, or one is rejected", () => {
    expect(shownOn(joint("held", one, two))).toEqual([]);
    expect(shownOn(decision("reject", "one", "v0", "v0"))).toEqual([]);
  });

  test("stays on the other when one is adopted, until the other is judged beside it", () => {
    const adoption = decision("adopt", "one", "v0", "v1");
    const on = (...more) => history([...found, adoption, ...more], { a: "v1", b: "w0" });
    const count = (past) => past.conflictsOf(past.verdicts.get("two")).length;
    expect([count(on()), count(on(two))]).toEqual([1, 0]);
  });
});
