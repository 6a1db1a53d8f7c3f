import { score, spending } from "../../core/format.js";
import type { Conflict } from "../../core/studies.js";
import type { Output } from "../../ops/catalogue.js";
import { listed, plural } from "../../util/text.js";
import { causeText } from "../../verdict/bisect.js";
import { bad, blocks, bold, bullets, good, lines, section, table, warn } from "../layout.js";

export function view({ deployments, spent }: Output<"conflicts">): string {
  if (deployments.length === 0) return "No deployment has two usable skills, so nothing can conflict.";
  const parts = deployments.flatMap(({ name, skills, conflicts, complete, limits }) => {
    const cases = skills.reduce((sum, skill) => sum + skill.cases, 0);
    const none = complete ? good("no conflict found") : warn("incomplete");
    const result = conflicts.length > 0 ? bad(plural(conflicts.length, "conflict")) : none;
    return [
      `${bold(name)}  ${plural(skills.length, "skill")}, ${plural(cases, "case")}  ${result}`,
      ...conflicts.map(conflictText),
      section(
        "Failing alone too, so no conflict",
        skills
          .filter((skill) => skill.failingAlone.length > 0)
          .map((skill) => `${skill.name}: ${listed(skill.failingAlone)}`),
      ),
      section("What this does not show", limits),
      !complete && warn("Errors or a stop cut the search short. Go on with --resume."),
    ];
  });
  return blocks(...parts, `Spent: ${spending(spent)}.`);
}

function conflictText(conflict: Conflict): string {
  const { skill, cases, culprits, instructions } = conflict;
  const ids = cases.map(({ id }) => id);
  const [heading, ...quotes] = causeText(skill, ids, conflict);
  const unquoted =
    culprits.length > 0
      ? [skill, ...culprits].filter((name) => !instructions.some((quote) => quote.skill === name))
      : [];
  return blocks(
    lines(heading, bullets([...quotes, ...unquoted.map((name) => `No instruction of ${name} was singled out.`)])),
    table(
      ["case", "alone", "together"],
      cases.map(({ id, alone, together }) => [id, score(alone), score(together)]),
    ),
  );
}
