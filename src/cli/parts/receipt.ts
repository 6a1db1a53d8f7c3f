import { score } from "../../core/format.js";
import type { Receipt } from "../../standing/receipt.js";
import { short } from "../../util/hash.js";
import { listed, plural } from "../../util/text.js";
import { blocks, bold, lines, section } from "../layout.js";
import { testedText } from "./standing.js";

export function receiptText(receipt: Receipt): string {
  const { skill, version, tested, changes, tools, product, provenance, suites, tests, limits, reproduce } = receipt;
  const names = (list: string[]): string => list.join(", ") || "none";
  const passes = suites.map(({ cases, trials, model, answered, provider, sandbox, deployedWith, at }) =>
    lines(
      `The suite of ${plural(cases.regression, "case")} and ${cases.heldout} held out: ${score(trials)} trials, on ${at.slice(0, 10)}.`,
      `Model: ${model ?? "not named"}${provider ? ` (${provider})` : ""}. Answered by: ${answered.join(", ") || "not reported"}. Sandbox: ${sandbox}.`,
      deployedWith.length > 0 && `Deployed with ${listed(deployedWith)}.`,
    ),
  );
  return blocks(
    lines(
      `${bold(skill)}  version ${short(version)}  tested: ${testedText({ tested, waiver: null })}`,
      changes
        ? `Since ${short(changes.since)}: ${listed(changes.files.map(({ path, change }) => `${path} ${change}`))}.`
        : "No earlier version is known.",
      provenance && `It is ${provenance.relation} from ${provenance.origin} (${provenance.id}).`,
      `Tools declared: ${names(tools.declared)}. Tools seen: ${tools.seen ? names(tools.seen) : "unknown"}.`,
      product && `Tested against ${product.name} ${product.version}.`,
    ),
    section("Passed", [...passes, ...tests.map(({ file, summary }) => `${file}: ${summary}`)]),
    section("Limits", limits),
    reproduce && `Reproduce it in the skill's repository with: ${reproduce}`,
  );
}
