import type { Output } from "../../ops/catalogue.js";
import { groupBy } from "../../util/group.js";
import { listed, oneLine, plural } from "../../util/text.js";
import { bad, blocks, dim, lines, nextStep, type Shown, section, table, WIDTH } from "../layout.js";

const MOST_PROBLEMS = 8;
const MOST_ROWS = 15;

export function view({ written, kept, skills, next }: Output<"init">, { all }: Shown): string {
  const fitted = (text: string): string => (all ? text : oneLine(text, WIDTH - "  - ".length));
  const problems = skills.flatMap(({ problem }) => (problem ? fitted(problem) : []));
  const told = all ? problems : problems.slice(0, MOST_PROBLEMS);
  const rows = skills.map(({ name, cases, lacks, problem }) => [
    name,
    ...[cases.regression, cases.heldout, cases.scripted].map(String),
    problem ? bad("cannot be read") : lacks.join(", "),
  ]);
  const tabled = all || rows.length <= MOST_ROWS;
  const lacking = [...groupBy(skills, ({ lacks }) => lacks)].map(([what, group]) =>
    fitted(
      `${plural(group.length, "skill")} ${group.length === 1 ? "lacks" : "lack"} ${what}: ${listed(
        group.map(({ name }) => name),
        3,
      )}`,
    ),
  );
  const [first = "", ...later] = next;
  return blocks(
    lines(
      written.length > 0 && `Wrote ${written.join(", ")}.`,
      kept.length > 0 && `Left as it was: ${kept.join(", ")}.`,
      `Found ${plural(skills.length, "skill")}.`,
    ),
    section("To mend", [
      ...told,
      ...(told.length < problems.length ? [`and ${problems.length - told.length} more`] : []),
    ]),
    tabled
      ? rows.length > 0 && table(["skill", "cases", "held out", "scripted", "lacks"], rows)
      : section("Before a verdict", lacking),
    (!tabled || told.length < problems.length) && dim("`ratchet init --all` lists every skill."),
    lines(later.length > 0 && dim(`After the next step: ${later.join("; ")}`), nextStep(first)),
  );
}
