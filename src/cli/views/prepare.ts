import { dollars, spending, whole } from "../../core/format.js";
import type { Output } from "../../ops/catalogue.js";
import { failureText } from "../../project/criteria.js";
import { costText } from "../../setup/prepare-plan.js";
import { plural } from "../../util/text.js";
import { bad, blocks, bold, good, lines, section, table, warn } from "../layout.js";

const SHOWN = 5;

export function view({ skills, judge, night, spent, stopped }: Output<"prepare">, { all = false } = {}): string {
  const few = (items: string[]): string[] =>
    all || items.length <= SHOWN
      ? items
      : [...items.slice(0, SHOWN), `${items.length - SHOWN} more: --all lists them.`];
  const total = (count: (skill: (typeof skills)[number]) => number): number =>
    skills.reduce((sum, skill) => sum + count(skill), 0);
  const rows = skills.map(({ name, ready, cases, checks }) => [
    name,
    ready ? good("yes") : bad("no"),
    ...[cases.all, cases.gating, cases.shouldNotApply, cases.heldout].map(whole),
    `${checks.judged} of ${checks.judged + checks.scripted}`,
  ]);
  const [cases, checks] = [total(({ cases }) => cases.modelWritten), total(({ checks }) => checks.modelWritten)];
  const missing = skills.flatMap(({ name, missing }) => (missing.length > 0 ? `${name}: ${missing.join("; ")}` : []));
  return blocks(
    bold(`${total(({ ready }) => Number(ready))} of ${plural(skills.length, "skill")} can be improved tonight.`),
    table(["skill", "ready", "cases", "check the work", "should not apply", "held out", "checks judged"], rows),
    section("Missing", few([...new Set(missing)])),
    section(
      "Criteria that do not gate, since the judge failed their probes",
      few(skills.flatMap(({ failedCriteria }) => failedCriteria.map(failureText))),
    ),
    section("Notes", few(skills.flatMap(({ name, notes }) => notes.map((note) => `${name}: ${note}`)))),
    lines(
      judge && `${judge} is now the judge in ratchet.yaml.`,
      cases + checks > 0 &&
        `A model wrote ${plural(cases, "case")} (tagged \`model-written\`) and ${plural(checks, "check")} (\`by: model\`). Read them in suites/ and heldout/.`,
      spent.calls > 0 && `Spent ${spending(spent).replace(/^0 trials, /, "")}.`,
      night &&
        `A night takes about ${costText(night)}, and stops at ${whole(night.budget.calls)} calls or ${dollars(night.budget.usd)}.`,
    ),
    stopped
      ? warn(`It stopped early (${stopped}). Run \`ratchet prepare\` again: it does only what is left.`)
      : night && "Next: commit what was written, and run `ratchet sweep`.",
  );
}
