// usage: npm run bench:status -- [skills] [rounds]
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { mockModel } from "../../test/support/mock-model.js";
import { header, line } from "../gate/print.js";
import { library } from "./library.js";
import { type Cost, commitAll, MACHINE, measure, median, RATCHET } from "./measure.js";

const [skills = 1000, rounds = 5] = process.argv.slice(2).map(Number);

const mock = await mockModel(() => "right", { record: false });
// Small suites leave the least work that is the same in both, so they give the harshest ratio.
const shape = { url: mock.url, skills, flawed: 0, concurrency: 32, cases: 4, loading: "on-demand" };
const roots = [false, true].map((together) => library({ ...shape, together }));

/** The rounds take the two libraries in turn, so that a slow minute of the machine falls on both alike. */
async function compare(state: string): Promise<void> {
  const costs: Cost[][] = roots.map(() => []);
  for (let round = 0; round < rounds; round++)
    for (const [index, root] of roots.entries()) costs[index]?.push(await measure([RATCHET, "status"], root));
  const cells = (["wall", "cpu"] as const).flatMap((field) => {
    const [listed = 0, together = 0] = costs.map((own) => median(own.map((cost) => cost[field])));
    return [`${listed.toFixed(2)} s`, `${together.toFixed(2)} s (${(together / listed).toFixed(2)}×)`];
  });
  line(state, ...cells, costs.map((own) => own[0]?.stdout.split("\n")[1]).join(" "));
}

console.log(`\`status\` on ${skills} skills, measured on a mock model. ${MACHINE}. Medians of ${rounds}.`);
header("", "wall: in fours", "no deployments", "CPU: in fours", "no deployments", "standing of each");
await compare("never measured");
for (const root of roots) {
  await measure([RATCHET, "eval", "--arms", "alone,together", "--repeats", "1", "--json"], root);
  commitAll(root);
}
await mock.close();
await compare("all measured");
for (const root of roots) appendFileSync(join(root, "skills/skill-0000/SKILL.md"), "Be brief.\n");
await compare("then one skill edited");
