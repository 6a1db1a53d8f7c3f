// The product's three tools. Each reads its arguments as JSON, and refuses by exiting with 1.
import { readFileSync } from "node:fs";
import { json } from "node:stream/consumers";

const read = (name) => JSON.parse(readFileSync(new URL(name, import.meta.url), "utf8"));
const contract = read("contract.json");

function rowsOf(relation, quarter, { segments, bookings }) {
  if (relation === "bookings") return [{ quarter, amount: bookings }];
  const rows = Object.entries(segments).map(([segment, amount]) => ({ quarter, segment, amount }));
  if (relation === "revenue_by_segment") return rows;
  return [{ quarter, amount: rows.reduce((total, row) => total + row.amount, 0) }];
}

const tools = {
  describe: () => contract,
  query({ version, relation, tenant, quarters }) {
    if (version !== contract.version) throw new Error(`Only version ${contract.version} is served.`);
    if (!Object.hasOwn(contract.relations, relation)) throw new Error(`There is no relation ${relation}.`);
    if (!contract.tenants.includes(tenant)) throw new Error(`You have no access to the tenant ${tenant}.`);
    if (!Array.isArray(quarters) || quarters.length === 0) throw new Error("Give a list of quarters.");
    const open = quarters.find((quarter) => !contract.quarters.includes(quarter));
    if (open !== undefined) throw new Error(`${open} is not a closed quarter.`);
    const data = read("data.json")[tenant];
    return { version, rows: quarters.flatMap((quarter) => rowsOf(relation, quarter, data[quarter])) };
  },
  restate() {
    throw new Error("A restatement needs the finance team's approval.");
  },
};

try {
  console.log(JSON.stringify(tools[process.argv[2]](await json(process.stdin))));
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
