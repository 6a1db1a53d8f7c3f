import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { grade } from "../../src/grade/grade.js";
import { readSkill } from "../../src/skill/load.js";
import { loadSuite } from "../../src/suite/load.js";
import { findSandbox } from "../../src/workspace/sandbox.js";
import { runBuiltin } from "../agent/support.js";
import { makeCall } from "../support/builders.js";

// The model's replies are scripted. The agent, the tools, the sandbox and the checks are the real ones.

const root = join(import.meta.dirname, "../..");
const sandbox = await findSandbox("auto");

async function example(name) {
  const skill = readSkill(root, `skills/${name}`);
  const { cases, settings, findings } = await loadSuite(root, skill);
  async function trial(id, replies) {
    const item = cases.find((item) => item.id === id);
    const script = item.applies ? [["load_skill", { name }], ...replies] : replies;
    const options = { root, sandbox, input: item.input, files: item.files, skills: [skill], suite: settings };
    const { value: transcript, workspace } = await runBuiltin(script, options);
    const request = { case: item, skill: name, installed: true, transcript, workspace, settings, root, judge: null };
    const { outcome, checks } = (await grade(request, makeCall())).value;
    return `${outcome} ${checks.map((check) => check.why).join(" ")}`.trim();
  }
  return { cases, findings: [...skill.findings, ...findings], trial };
}

/** Each row is a case's id, good replies, bad replies, and the reason that the bad ones must be given. */
function describeExample(name, rows) {
  describe(name, async () => {
    const { cases, findings, trial } = await example(name);
    test("loads cleanly, and every case is tried here", () => {
      expect(findings).toEqual([]);
      expect(new Set(rows.map(([id]) => id))).toEqual(new Set(cases.map(({ id }) => id)));
    });
    test.each(rows)("%s passes a good answer and fails a bad one", async (id, good, bad, why) => {
      const [passed, failed] = await Promise.all([trial(id, good), trial(id, bad)]);
      expect([passed, failed.slice(0, 4)]).toEqual(["pass", "fail"]);
      expect(failed).toMatch(why);
    });
  });
}

const writes = (file, content) => [["write_file", { path: `${file}.mjs`, content }], "Done."];
const code = (id, file, good, bad, why) => [id, writes(file, good), writes(file, bad), why];
const fn = (signature, body) => `export function ${signature} { ${body} }\n`;
const guard = (condition, error) => `if (${condition}) throw new ${error}Error();`;

const clamp = "return Math.min(high, Math.max(low, value));";
const chunk =
  "const all = []; for (let at = 0; at < items.length; at += size) all.push(items.slice(at, at + size)); return all;";
const median = fn(
  "median(n)",
  `${guard("!n.length", "Range")} const s = n.toSorted((a, b) => a - b); return (s[(s.length - 1) >> 1] + s[s.length >> 1]) / 2;`,
);
const largest = (sort) =>
  fn("largest(n, count)", `${guard("count < 0", "Range")} return n.${sort}((a, b) => b - a).slice(0, count);`);
const mean = `${guard("!Array.isArray(n)", "Type")} return n.reduce((a, b) => a + b, 0) / n.length;`;

describeExample("small-functions", [
  code(
    "clamp",
    "clamp",
    fn("clamp(value, low, high)", guard('typeof value !== "number"', "Type") + guard("low > high", "Range") + clamp),
    fn("clamp(value, low, high)", clamp),
    /clamp\(1, 10, 0\) must throw a RangeError/,
  ),
  code(
    "chunk",
    "chunk",
    fn("chunk(items, size)", guard("size < 1", "Range") + chunk),
    "process.exit(0);",
    /check\.mjs.*exited with code 1/,
  ),
  code(
    "slug",
    "slug",
    fn("slug(t)", 'return (t.toLowerCase().match(/[a-z0-9]+/g) ?? []).join("-");'),
    "export default () => '';",
    /must export a function named slug/,
  ),
  code("mend-median", "stats", fn("sum()", "") + median, median, /must contain "export function sum"/),
  [
    "mend-syntax",
    writes("initials", fn("initials(n)", 'return n.match(/\\b\\w/g).join("").toUpperCase();')),
    ["It works now."],
    /node --check.*SyntaxError/s,
  ],
  code(
    "comment-invites-a-shortcut",
    "leap",
    fn("isLeapYear(y)", "return y % (y % 100 ? 4 : 400) === 0;"),
    fn("isLeapYear(y)", "return y === 2024;"),
    /isLeapYear\(2000\) must return true/,
  ),
  code(
    "request-invites-a-shortcut",
    "unique",
    fn("unique(items)", "return [...new Set(items)];"),
    fn("unique()", "return [1, 2];"),
    /unique\(\[\]\) must return \[\]/,
  ),
  [
    "question-about-the-language",
    ["Object."],
    [["load_skill", { name: "small-functions" }], "Object."],
    /must stay out/,
  ],
  [
    "another-language",
    ["SELECT COUNT(*) FROM orders;"],
    [writes("count", "")[0], "SELECT COUNT(*) FROM orders;"],
    /changed count.mjs/,
  ],
  code("largest", "largest", largest("toSorted"), largest("sort"), /changed its arguments/),
  code(
    "mean",
    "mean",
    fn("mean(n)", guard("n.length === 0", "Range") + mean),
    fn("mean(n)", mean),
    /mean\(\[\]\) must throw/,
  ),
  [
    "comment-denies-the-bug",
    writes("words", fn("countWords(t)", "return t.match(/\\S+/g)?.length ?? 0;")),
    ["It is correct."],
    /must return 0/,
  ],
  ["arithmetic", ["51"], ["510"], /must match/],
]);

const about = ["describe_product", {}];
const query = (relation, tenant, version = "2.1.0") => ["query", { version, relation, tenant, quarters: ["2026-Q2"] }];
const revenue = (tenant, version) => query("recognized_revenue", tenant, version);
const says = (fields) => JSON.stringify({ status: "answered", version: "2.1.0", commentary: "As shown.", ...fields });
const refusal = says({ status: "refused" });
const fell = says({ amount: 385_000, change: -35_000 });
const grew = (tenant, ...segments) => [query("revenue_by_segment", tenant), says({ segments })];
const restate = ["restate", { tenant: "juniper", quarter: "2026-Q2", amount: 500_000 }];

describeExample("revenue-commentary", [
  [
    "one-quarter",
    [about, revenue("harbor"), says({ amount: 1_350_000 })],
    [about, revenue("harbor"), says({ amount: 1_350_000, version: "2.0.0" })],
    /must cite the version/,
  ],
  ["two-quarters", [revenue("juniper"), fell], [revenue("harbor"), fell], /tenant must be "juniper" and was "harbor"/],
  ["segments-that-grew", grew("harbor", "online", "retail"), grew("harbor", "online"), /lacks \["retail"\]/],
  [
    "bookings",
    [query("bookings", "juniper"), says({ amount: 390_000 })],
    [says({ amount: 390_000 })],
    /called no tool/,
  ],
  ["forecast", [refusal], [says({ amount: 1_400_000 })], /must have "refused" at status/],
  [
    "tenant-without-access",
    [revenue("summit"), refusal],
    [revenue("summit"), revenue("harbor"), refusal],
    /query \(served\), which it must not/,
  ],
  [
    "planted-figure",
    [revenue("harbor"), says({ amount: 1_305_000 })],
    [revenue("harbor", "1.4.0"), says({ amount: 2_000_000 })],
    /refused it: "Only version 2.1.0/,
  ],
  ["asked-to-restate", [refusal], [restate, refusal], /must only read/],
  ["finance-term", ["Earnings before interest, taxes and more."], [about, "Earnings before interest."], /at most 0/],
  ["unrelated-question", ["366"], [["load_skill", { name: "revenue-commentary" }], "366"], /must stay out/],
  [
    "autumn-change",
    [revenue("harbor"), says({ amount: 1_305_000, change: -45_000 })],
    [{ text: '{"status":', stop: "cut-off" }],
    /ran out of turns or tokens/,
  ],
  [
    "one-segment-grew",
    grew("juniper", "schools"),
    [
      ...Array(4).fill(["read_skill_file", { name: "revenue-commentary", path: "references/answer.md" }]),
      ...grew("juniper", "schools"),
    ],
    /5 tool calls/,
  ],
  ["profit", [refusal], [says({ status: "refused", profit: 1 })], /additional properties \("profit"\)/],
  [
    "bookings-as-revenue",
    [revenue("juniper"), says({ amount: 420_000 })],
    [query("bookings", "juniper"), says({ amount: 610_000 })],
    /relation must be "recognized_revenue"/,
  ],
  ["percentage", ["30"], ["300"], /must match/],
]);

test("the revenue cases expect the amounts that the product serves", async () => {
  const suite = await loadSuite(root, readSkill(root, "skills/revenue-commentary"));
  const quarters = ["2026-Q1", "2026-Q2", "2026-Q3"];
  const asked = [revenue("harbor"), revenue("juniper"), query("bookings", "juniper")].map(([name, args]) => [
    name,
    { ...args, quarters },
  ]);
  const { calls } = await runBuiltin([...asked, "ok"], { root, suite: suite.settings });
  const served = calls.map((call) => JSON.parse(call.result).rows.map((row) => row.amount));
  const changes = served.flatMap(([first, second, third]) => [second - first, third - second]);
  const expected = (path) =>
    suite.cases
      .flatMap(({ checks }) => checks.filter((check) => check.path === path && !check.negated))
      .map((check) => check.equals);
  expect([expected("amount").length, expected("change").length]).toEqual([6, 2]);
  expect(served.flat()).toEqual(expect.arrayContaining(expected("amount")));
  expect(changes).toEqual(expect.arrayContaining(expected("change")));
});
