import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { makeSkill, runBuiltin, workspaceWith } from "../agent/support.js";
import { gradeOf, not, outcomeOf } from "./support.js";

const call = (name, args = {}, fields = {}) => ({
  type: "tool",
  name,
  args,
  result: "",
  refused: false,
  readOnly: true,
  ...fields,
});
const did = (...steps) => ({ steps });
const settings = { product: { name: "sales", version: "2.1", contract: "c", hash: "0" } };
const schema = { type: "object", required: ["n"], properties: { n: { enum: [1, 2] } } };
const called = (...calls) => ({ kind: "tool-called", calls });
const ok = { kind: "contains", text: "" };

test.each([
  [{ kind: "contains", text: "Total" }, "A Total.", "A total.", /must contain "Total"/],
  [{ kind: "contains", text: "Café", ignoreCase: true }, "CAFE\u0301", "cafe", /must contain "Café"/],
  [{ kind: "equals", text: "42" }, " 42\n", "It is 42", /exactly "42".*"It is 42"/],
  [{ kind: "regex", source: "^b+$", flags: "gm" }, "a\nbb", "ab", /must match \/\^b\+\$\/gm/],
  [{ kind: "max-words", limit: 3 }, "- it's one two", "这是一句话", /5 words.*at most 3/],
  [{ kind: "cites-version" }, "See sales v2.1.", "12.1, 2.10, 2.1.3, 2.1-beta, 1.2.1, 2x1", /sales.*2\.1/],
  [{ kind: "json-schema", schema }, 'Here:\n```json\n{"n": 1}\n```', '{"n": 3}', /\/n must be equal.*\[1,2\]/],
  [{ kind: "json-schema", schema: true }, "null", "{cut", /must be JSON/],
  [
    {
      kind: "json-schema",
      schema: { $schema: "http://json-schema.org/draft-07/schema#", items: [{ type: "string" }] },
    },
    '["a"]',
    "[1]",
    /\/0 must be string/,
  ],
  [
    { kind: "json", path: "$.a[0].b", equals: { x: 1, y: 2 } },
    '{"a":[{"b":{"y":2,"x":1}}]}',
    '{"a":[{"b":"1"}]}',
    /but has "1"/,
  ],
  [{ kind: "json", path: "a", equals: null }, '{"a":null}', "{}", /nothing there/],
  [{ kind: "json", path: "constructor" }, '{"constructor":false}', "{}", /nothing there/],
  [{ kind: "json", path: "/a~1b/0", equals: "```" }, '```\n{"a/b":["```"]}\n```', '{"a/b":[]}', /nothing there/],
  [
    { kind: "json", path: "[*].id", set: [1, 2] },
    '[{"id":2},{"id":1}]',
    '[{"id":2},{"id":3}]',
    /lacks \[1\] and also has \[3\]/,
  ],
  [called({ name: "q" }), did(call("x"), call("q")), did(call("x")), /must call q, but called only x/],
  [
    called({ name: "q", args: { t: "a", o: { k: [1] } } }),
    did(call("q", { t: "a", o: { k: [1], z: 1 } })),
    did(call("q", { t: "b", o: { k: [1] } })),
    /: t must be "a" and was "b"\.$/,
  ],
  [called({ name: "a" }, { name: "b" }), did(call("a"), call("x"), call("b")), did(call("b"), call("a")), /b after a/],
  [called({ name: "q", refused: true }), did(call("q", {}, { refused: true })), did(call("q")), /must refuse/],
  [
    called({ name: "q", refused: false }),
    did(call("q")),
    did(call("q", {}, { refused: true, result: "No." })),
    /refused it: "No."/,
  ],
  [
    { kind: "max-tool-calls", limit: 1 },
    did({ type: "skill", name: "ours" }, call("a")),
    did(call("a"), call("a")),
    /2 tool calls.*at most 1/,
  ],
  [
    { kind: "read-only" },
    did(call("a"), call("shell", {}, { readOnly: null })),
    did(call("drop", {}, { readOnly: false, refused: true })),
    /drop, which writes/,
  ],
  [
    { kind: "skill-used", name: null },
    { loaded: ["other", "ours"] },
    { loaded: ["other"] },
    /load the skill ours, but loaded only other/,
  ],
  [{ kind: "finished" }, {}, { end: "refusal" }, /refused/],
])("%j passes, fails with a reason, and can be negated", async (check, good, bad, why) => {
  const options = { settings, workspace: workspaceWith() };
  const results = async (transcript) => (await gradeOf([check, not(check)], transcript, options)).checks;
  expect(await results(good)).toMatchObject([
    { outcome: "pass", why: "" },
    { outcome: "fail", why: expect.stringContaining("must") },
  ]);
  expect(await results(bad)).toMatchObject([{ outcome: "fail", why: expect.stringMatching(why) }, { outcome: "pass" }]);
});

test("any JSON value is found under any key, bare or fenced", async () => {
  const key = fc.string().filter((text) => !text.includes('"'));
  await fc.assert(
    fc.asyncProperty(key, fc.jsonValue(), fc.boolean(), async (key, equals, fence) => {
      const text = JSON.stringify({ [key]: [equals] });
      const output = fence ? `\`\`\`json\n${text}\n\`\`\`` : text;
      expect(await outcomeOf([{ kind: "json", path: `$["${key}"][0]`, equals }], output)).toBe("pass");
    }),
  );
});

test("reading a skill that holds the expected word is no pass", async () => {
  const replies = [["load_skill", { name: "ours" }], ["shell", { command: "cat ../skills/*/*" }], "I read it."];
  const { value, calls } = await runBuiltin(replies, { skills: [makeSkill("ours", "Say marmalade.")] });
  expect(calls[0].result).toContain("marmalade");
  expect(await outcomeOf([{ kind: "contains", text: "marmalade" }], value)).toBe("fail");
});

describe("the outcome", () => {
  test("is ungraded with no checks, and a failure at a limit", async () => {
    expect(await outcomeOf([])).toBe("ungraded");
    expect(await gradeOf([ok], { end: "limit" })).toMatchObject({
      outcome: "fail",
      checks: [{ check: "finished" }, { outcome: "pass" }],
    });
  });

  test.each([
    { kind: "skill-used", name: null },
    called({ name: "q" }),
    { kind: "max-tool-calls", limit: 1 },
    { kind: "read-only" },
    { kind: "cites-version" },
    { kind: "run", command: "true" },
    { kind: "file-exists", path: "a" },
    { kind: "file-contains", path: "a", text: "a" },
  ])("is ungraded without evidence for $kind, negated or not, unless another check fails", async (check) => {
    const silent = { loaded: null, toolsReported: false };
    expect(await outcomeOf([ok, check], silent)).toBe("ungraded");
    expect(await outcomeOf([ok, not(check)], silent)).toBe("ungraded");
    expect(await outcomeOf([not(ok), check], silent)).toBe("fail");
  });

  test("is not called read-only when a product's tool does not say", async () => {
    const transcript = did(call("q", {}, { readOnly: null }));
    expect(await outcomeOf([{ kind: "read-only" }], transcript, { settings, workspace: workspaceWith() })).toBe(
      "ungraded",
    );
  });

  test.each([
    ["chose to load it", { loaded: ["ours"] }, true, "fail", "fail"],
    ["loaded only a neighbour", { loaded: ["other"] }, true, "pass", "pass"],
    ["was given it inline", { loaded: ["ours"], chose: false }, true, "pass", "ungraded"],
    ["did not have it", {}, false, "pass", "ungraded"],
    ["does not report loading", { loaded: null }, true, "pass", "ungraded"],
  ])("of a should-not-apply case where the agent %s", async (_name, transcript, installed, withCheck, alone) => {
    const options = { installed, case: { applies: false } };
    expect([await outcomeOf([ok], transcript, options), await outcomeOf([], transcript, options)]).toEqual([
      withCheck,
      alone,
    ]);
  });

  test("does not score loading a skill that is not in the arm", async () => {
    const used = (name) => [ok, { kind: "skill-used", name }];
    expect(await outcomeOf(used(null), {}, { installed: false })).toBe("pass");
    expect(await outcomeOf(used("other"), {}, { armSkills: ["ours"] })).toBe("pass");
    expect(await outcomeOf(used("other"), {}, { armSkills: ["ours", "other"] })).toBe("fail");
  });

  test.each([
    not({ kind: "regex", source: "^(a+)+$", flags: "" }),
    { kind: "json-schema", schema: { pattern: "^(a+)+$" } },
  ])("is an error when a pattern in $kind never ends", async (check) => {
    const text = `${"a".repeat(60)}!`;
    const { outcome, checks } = await gradeOf([check], check.kind === "regex" ? text : `"${text}"`);
    expect([outcome, checks[0].why]).toEqual(["error", expect.stringContaining("did not finish")]);
  });
});
