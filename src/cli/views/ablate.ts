import { statusOf } from "../../candidate/account/account.js";
import { spending } from "../../core/format.js";
import type { Output } from "../../ops/catalogue.js";
import { short } from "../../util/hash.js";
import { listed, oneLine } from "../../util/text.js";
import { bad, blocks, bold, bullets, dim, good, lines, section, table, warn } from "../layout.js";

export function view(ablation: Output<"ablate">): string {
  const { skill, version, file, instructions, passWithoutSkill, candidates, notes, complete, spent } = ablation;
  const searched = ablation.cases.every(({ unsettled }) => unsettled === null || unsettled === "unlocated");
  const none = searched ? dim("no effect detected") : warn("not settled");
  const words = { needed: good("needed"), harmful: bad("harmful"), "none-detected": none };
  const rows = instructions.map(({ line, text, effect, neededBy, harms }) => [
    String(line),
    oneLine(text, 60),
    words[effect],
    [neededBy.length > 0 && `by ${listed(neededBy)}`, harms.length > 0 && `fails ${listed(harms)}`]
      .filter(Boolean)
      .join("; "),
  ]);
  return blocks(
    `${bold(skill)} ${short(version)}  ${file}`,
    table(["line", "instruction", "effect", "cases"], rows),
    passWithoutSkill.length > 0 &&
      `These pass with no skill at all, so they do not show that it helps: ${listed(passWithoutSkill, 20)}.`,
    ...candidates.map((each) =>
      lines(
        `${bold(each.id)}: ${statusOf(each, each.state)[0]}. ${each.why}`,
        bullets([...each.reasons, ...each.notes]),
        `Next: ratchet show ${each.id}`,
      ),
    ),
    section("Notes", notes),
    lines(!complete && warn("The ablation is incomplete. Go on with --resume."), `Spent: ${spending(spent)}.`),
  );
}
