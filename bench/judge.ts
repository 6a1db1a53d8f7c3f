// Runs the judge's probes with a real model, and counts the criteria that it keeps.
// Usage: npm run bench:judge -- <folder of repositories> --url <baseUrl> --model <name> [--cases 4] [--seed 1]
// Replies are kept in .cache/, so a run that was stopped goes on where it was.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { buildChecks, newCase } from "../src/cases/checks.js";
import { type Call, fault, ok } from "../src/core/call.js";
import { criteriaOf } from "../src/core/grade.js";
import type { Model } from "../src/core/model.js";
import type { Case } from "../src/core/suite.js";
import { type Ask, FLAWS, probeCase } from "../src/grade/probe.js";
import { openModel } from "../src/model/open.js";
import { findSkills } from "../src/skill/find.js";
import { loadSuite } from "../src/suite/load.js";
import { writeAtomic } from "../src/util/files.js";
import { byCodeUnit, hashOf } from "../src/util/hash.js";
import { oneLine } from "../src/util/text.js";

/** A CPU reads and writes slowly, so only short cases are drawn, and only two criteria of each. */
const LONGEST_CASE = 500;
const CRITERIA_A_CASE = 2;
const REPLY_TOKENS = 300;

/** Public cases have no reference answer, so a judge that fails everything keeps them all. These have one. */
const WITH_REFERENCE = [
  {
    input: "A customer wants to return boots after 45 days. Our limit is 30. Answer them.",
    reference: "I am sorry, but we take returns for 30 days, so we cannot refund the boots. We can repair them.",
    judge: ["Names the limit of 30 days", "Is polite"],
  },
  {
    input: "Give me SQL that counts the orders of each customer in the table orders.",
    reference: "SELECT customer_id, COUNT(*) FROM orders GROUP BY customer_id;",
    judge: ["Groups the rows by customer", "Is concise"],
  },
];

interface Drawn {
  source: string;
  item: Case;
  siblings: Case[];
}

async function publicCases(folder: string): Promise<Drawn[]> {
  const drawn: Drawn[] = [];
  for (const { name } of readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isDirectory())) {
    const root = resolve(folder, name);
    for (const skill of findSkills(root, ["."])) {
      const siblings = (await loadSuite(root, skill).catch(() => null))?.cases ?? [];
      const isShort = ({ input, note = "", files }: Case): boolean =>
        input.length + note.length <= LONGEST_CASE && Object.keys(files).length === 0;
      for (const item of siblings.filter((each) => criteriaOf(each).length > 0 && isShort(each)))
        drawn.push({ source: `${name} ${skill.name} ${item.id}`, item, siblings });
    }
  }
  return drawn;
}

async function ownCases(): Promise<Drawn[]> {
  const siblings: Case[] = [];
  for (const { input, reference, judge } of WITH_REFERENCE) {
    const checks = await buildChecks([{ judge }]);
    siblings.push({ ...newCase({ id: input, set: "regression", input, applies: true, tags: [], checks }), reference });
  }
  return siblings.map((item, index) => ({ source: `reference ${index + 1}`, item, siblings }));
}

/** The probe's name is in the key, since grading twice must ask twice. */
function remembering(model: Model, probe: () => string): Model {
  return {
    ...model,
    async complete(request, call) {
      const file = join(".cache", "bench-judge", `${hashOf([model.name, probe(), request])}.json`);
      if (existsSync(file)) return ok(JSON.parse(readFileSync(file, "utf8")));
      const reply = await model.complete({ ...request, maxTokens: REPLY_TOKENS }, call);
      if (reply.ok) writeAtomic(file, JSON.stringify(reply.value));
      return reply;
    },
  };
}

const text = { type: "string" } as const;
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { url: text, model: text, cases: { ...text, default: "4" }, seed: { ...text, default: "1" } },
});
const [folder] = positionals;
if (!folder || !values.url || !values.model) {
  console.error("Usage: npm run bench:judge -- <folder of repositories> --url <baseUrl> --model <name>");
  process.exit(2);
}

const eligible = await publicCases(folder);
const lot = ({ source }: Drawn): string => hashOf([values.seed, source]);
const sample = eligible.sort((a, b) => byCodeUnit(lot(a), lot(b))).slice(0, Number(values.cases));
console.log(`${sample.length} of ${eligible.length} short public cases with prose, seed ${values.seed}.`);

const role = { provider: "openai", model: values.model, baseUrl: values.url, temperature: 0 } as const;
const model = await openModel(role, { root: ".", emit() {} });
const call: Call = { signal: new AbortController().signal, meter: { claim: () => null, charge() {} } };
let probe = "";
const ask: Ask = async (name, work) => {
  probe = name;
  return name === "reword" ? fault("budget", "Rewordings are not measured.") : work(call);
};

const totals: Record<string, Record<string, number>> = {};
for (const [group, cases] of Object.entries({ public: sample, "with a reference": await ownCases() })) {
  const counts: Record<string, number> = { criteria: 0, kept: 0 };
  totals[group] = counts;
  for (const { source, item, siblings } of cases) {
    const criteria = criteriaOf(item).slice(0, CRITERIA_A_CASE);
    const judge = remembering(model, () => probe);
    const probed = await probeCase(judge, item, criteria, siblings, ask);
    for (const [index, { criterion }] of criteria.entries()) {
      const flaw = probed.ok ? probed.value[index]?.flaw : null;
      const result = !probed.ok ? "no usable reply" : flaw ? FLAWS[flaw].fault : "kept";
      for (const key of ["criteria", result]) counts[key] = (counts[key] ?? 0) + 1;
      console.log(`${source}: ${oneLine(criterion, 80)}: ${result}${probed.ok ? "" : ` (${probed.fault.message})`}`);
    }
  }
}
console.table(totals);
await model.close();
