import { ARMS, type MeasuredCell } from "../../core/evidence.js";
import {
  armLabel,
  dollars,
  errorText,
  loadingText,
  percent,
  points,
  rateWithInterval,
  score,
  whole,
} from "../../core/format.js";
import type { Output } from "../../ops/catalogue.js";
import { spentText } from "../../ops/digest.js";
import { groupBy } from "../../util/group.js";
import { short } from "../../util/hash.js";
import { listed, oneLine, shellWord } from "../../util/text.js";
import { bad, blocks, bold, dim, good, lines, section, table, warn } from "../layout.js";

export function view({ skills, spent, stopped }: Output<"eval">): string {
  return blocks(...skills.map(skillText), spentText(spent, stopped));
}

function skillText(skill: Output<"eval">["skills"][number]): string {
  const { name, version, cells, arms, lift, triggers, failing, failedChecks, notes } = skill;
  const checks = new Map(Object.entries(failedChecks));
  const errored = cells.find(({ errors, failed }) => errors > 0 && failed === 0);
  const first = failing[0] ?? errored?.case;
  const failures = failing.map((id) => {
    const cell = cells.find((each) => each.case === id && each.arm !== "without" && each.failed > each.passed);
    const failed = checks.get(id)?.length ? ` failed ${oneLine(listed(checks.get(id) ?? []), 200)}` : "";
    return `${id} (${cell && armLabel(cell)})${failed}\n${dim(oneLine(cell?.why.join(" ") ?? "", 300))}`;
  });
  return blocks(
    `${bold(name)} ${dim(short(version))}`,
    grid(cells),
    armTable(arms),
    lines(lift !== null && `Lift over no skill: ${points(lift)}.`, triggers && loadingText(triggers)),
    section("Failing", failures),
    section("Notes", notes),
    lines(
      errored && `An error in ${errored.case}: ${oneLine(errorText(errored.why.join(" ")), 300)}`,
      first && `See what the agent did: ratchet transcript ${shellWord(first)} --skill ${shellWord(name)}`,
    ),
  );
}

function grid(cells: MeasuredCell[]): string {
  const columns = [...new Set(cells.map(armLabel))];
  const byCase = groupBy(cells, (cell) => [cell.case]);
  const rows = [...byCase].map(([id, own]) => {
    const kind = [own[0]?.set === "heldout" && "held out", own[0]?.applies === false && "should not apply"].filter(
      Boolean,
    );
    return [oneLine(id, 48), ...own.map(cellText), dim(kind.join(", "))];
  });
  return table(["case", ...columns, ""], rows);
}

function cellText(cell: MeasuredCell): string {
  const { passed, failed, errors, ungraded } = cell;
  const paint = cell.arm === "without" ? dim : failed === 0 ? good : failed > passed ? bad : warn;
  const parts = [
    passed + failed > 0 ? paint(score(cell)) : ungraded > 0 && dim("ungraded"),
    errors > 0 && bad(`${errors} err`),
  ];
  return parts.filter(Boolean).join(" ") || dim("not run");
}

function armTable(arms: Output<"eval">["skills"][number]["arms"]): string {
  const present = ARMS.flatMap((name) => (arms[name] ? [{ name, arm: arms[name] }] : []));
  const judged = present.some(({ arm }) => arm.judgments.passed + arm.judgments.failed + arm.judgments.errors > 0);
  const rows = present.map(({ name, arm }) => [
    name,
    rateWithInterval(arm) || "n/a",
    percent(arm.sd),
    whole(arm.cost.tokens),
    dollars(arm.cost.usd),
    ...(judged ? [`${score(arm.judgments)}${arm.judgments.errors > 0 ? ` ${arm.judgments.errors} err` : ""}`] : []),
  ]);
  return table(
    ["arm", "mean (95%)", "sd", "tokens a trial", "cost a trial", ...(judged ? ["judge's criteria"] : [])],
    rows,
  );
}
