import { type Judgment, judgedText } from "../../core/studies.js";
import type { Output } from "../../ops/catalogue.js";
import { short } from "../../util/hash.js";
import { oneLine, plural } from "../../util/text.js";
import { bad, blocks, bold, bullets, findingLine, lines, section } from "../layout.js";
import { factText, testedText } from "../parts/standing.js";

const USES = {
  reference: "refers to it",
  installed: "installs it for an agent",
  plugin: "installs it as part of a plugin",
};
const WAITING = { queued: "is queued", offered: "is offered as a trade, which gives some cases up", stale: "is stale" };
const PAGES = { tracked: "is tracked", untracked: "exists, but git does not track it", missing: "does not exist" };

export function view({ skills, findings }: Output<"explain">): string {
  return blocks(
    ...skills.map(explained),
    // Without this, a ledger that cannot be read would look like one with no runs.
    lines(...findings.filter(({ code }) => code === "ledger-damaged").map(findingLine)),
    findings.length > 0 && `\`ratchet status\` lists ${plural(findings.length, "finding")} about the repository.`,
  );
}

function explained(skill: Output<"explain">["skills"][number]): string {
  const { name, path, version, status, waiver, provenance, cases, evidence } = skill;
  const fact = (title: string, value: string, items: string[], none: string): string =>
    lines(`${bold(title)}: ${value}`, bullets(items.length > 0 ? items : [none]));
  const tests = evidence.tested.map(({ kind, path: file, state, why, run }) =>
    lines(
      `${file}${kind === "suite" ? ` (${plural(cases.regression, "case")}, and ${cases.heldout} held out)` : ""}: ${state}. ${why}`,
      run && `Record ${short(run.record)} of ${run.at.slice(0, 10)}.${state === "failing" ? "" : ` ${run.summary}`}`,
    ),
  );
  const jobs = evidence.enforced.map(({ file, job, via, why }) =>
    lines(`${file}${job ? `, job ${job}` : ""}: ${why}`, via.join(" -> ")),
  );
  const uses = evidence.used.map(({ kind, file, line }) => `${file}${line ? `:${line}` : ""} ${USES[kind]}.`);
  return blocks(
    lines(
      `${bold(name)}  ${path}  version ${short(version)}`,
      !skill.valid && bad("It cannot be loaded."),
      status !== "active" && `Its status is ${status}, so it owes nothing.`,
      provenance && `It is ${provenance.relation} from ${provenance.origin} (${provenance.id}).`,
    ),
    fact(
      "tested",
      testedText(skill),
      tests,
      waiver ? `Waived: ${waiver}` : "It has no suite, and no test file names it.",
    ),
    fact(
      "documented",
      factText(skill.documented),
      [],
      `${evidence.documented.page} ${PAGES[evidence.documented.state]}.`,
    ),
    fact("enforced", factText(skill.enforced), jobs, "No CI job runs `ratchet verify`."),
    fact(
      "used",
      factText(skill.used),
      uses,
      "No file that instructs an agent was seen to refer to it, and it is not installed.",
    ),
    section(
      "waiting for you: see each with `ratchet show <id>`",
      skill.waiting.map(({ id, state, why }) => `${id} ${WAITING[state]}: ${oneLine(why, 80)}`),
    ),
    skill.judgments.length > 0 &&
      lines(`${bold("judged by hand")}: these count toward no fact above`, bullets(skill.judgments.map(judgmentLine))),
    lines(...skill.findings.map(findingLine)),
  );
}

function judgmentLine(judgment: Judgment): string {
  const { outcome, by, at, reason, moved } = judgment;
  return lines(
    `${outcome}, ${judgedText(judgment)}: ${reason}`,
    [
      `${by}, ${at.slice(0, 10)}.`,
      ...(moved.length > 0 ? ["Stale.", ...moved.map(({ message }) => message)] : []),
    ].join(" "),
  );
}
