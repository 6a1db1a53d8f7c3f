import { type Attempt, type Brief, type Example, editsOf, type Proposal, type Repair } from "../core/proposal.js";
import { cutMiddle, listed, oneLine, plural } from "../util/text.js";
import { type Cause, chooseFew, groupByCause } from "./causes.js";
import { exampleText, shareOf } from "./example.js";
import { asData, textsOf } from "./material.js";

const SHOWN = { failures: 5, causes: 12, ofCause: 6, passing: 30, attempts: 10, files: 40 };
/** Characters. With these, a brief stays under 60,000 whatever it was made from. */
const ROOM = { skill: 16_000, causes: 5_000, failures: 22_000, passing: 4_000, attempt: 400, line: 160 };

/** The evidence, cut to fit. */
export function briefText(brief: Brief): string {
  const { skill, repair } = brief;
  const causes = groupByCause(brief.failures, skill.name);
  const others = Object.keys(skill.files).filter((path) => path !== skill.entry);
  const shared = Object.keys(skill.shared ?? {});
  return [
    `# The skill ${skill.name}: ${skill.entry}`,
    asData(cutMiddle(textsOf(skill.files)[skill.entry] ?? "", ROOM.skill)),
    others.length > 0 && `Its other files: ${oneLine(listed(others, SHOWN.files), 1500)}`,
    shared.length > 0 && `Files that it shares, which you may read but not change: ${oneLine(listed(shared), 500)}`,
    "# Failures, grouped by what went wrong",
    asData(cutMiddle(causesText(causes), ROOM.causes)),
    !repair && trialsText(chooseFew(causes, SHOWN.failures)),
    brief.passing.length > 0 && "# Cases that pass, and must still pass",
    brief.passing.length > 0 && asData(cutMiddle(fewPassing(brief).map(lineOf).join("\n"), ROOM.passing)),
    brief.rejected.length > 0 && "# Earlier attempts, none of which is in the skill",
    ...fewAttempts(brief.rejected).map(attemptText),
    repair && repairText(repair),
    brief.neverLoaded
      ? "The agent never loaded this skill, so it has not read the body. Propose changes to the description only."
      : !repair && "Find the causes, then propose.",
  ]
    .filter(Boolean)
    .join("\n\n");
}

function causesText(causes: Cause[]): string {
  const shown = causes
    .slice(0, SHOWN.causes)
    .flatMap(({ cause, examples }) => [
      `${plural(new Set(examples.map((example) => example.case.id)).size, "case")}: ${cause}`,
      ...examples.slice(0, SHOWN.ofCause).map(lineOf),
    ]);
  const rest = causes.length - SHOWN.causes;
  return [...shown, ...(rest > 0 ? [`And ${plural(rest, "rarer cause")}.`] : [])].join("\n");
}

function trialsText(examples: Example[]): string {
  const share = shareOf(
    ROOM.failures,
    examples.map((example) => exampleText(example, ROOM.failures)),
  );
  return examples.map((example) => exampleText(example, share)).join("\n\n");
}

function lineOf({ case: { id, input, applies }, transcript }: Example): string {
  const stayOut = applies ? "" : " (the skill should stay out)";
  return `- ${oneLine(id, 60)}${stayOut}: ${oneLine(input, ROOM.line)} => ${oneLine(transcript.output, ROOM.line / 2)}`;
}

/** A wider rule breaks these first: cases that an earlier attempt broke, should-not-apply and adversarial ones. */
function fewPassing({ passing, rejected }: Brief): Example[] {
  const broken = new Set(rejected.flatMap(({ broke = [] }) => broke));
  const first = [
    ...passing.filter((example) => broken.has(example.case.id)),
    ...passing.filter((example) => !example.case.applies).slice(0, 3),
    ...passing.filter((example) => example.case.tags.includes("adversarial")).slice(0, 3),
  ];
  return [...new Set([...first, ...passing])].slice(0, SHOWN.passing);
}

/** The latest ones, oldest first. The owner's rejections are the last to be left out. */
function fewAttempts(attempts: Attempt[]): Attempt[] {
  const kept = attempts.toSorted((a, b) => Number(a.byOwner) - Number(b.byOwner));
  const latest = attempts.slice(-SHOWN.attempts / 2);
  const shown = new Set([...new Set([...latest, ...kept.reverse()])].slice(0, SHOWN.attempts));
  return attempts.filter((attempt) => shown.has(attempt));
}

function attemptText({ proposal, patch, reason, byOwner, mended = [], broke = [] }: Attempt): string {
  const parts = [
    cutMiddle(proposal ? changeText(proposal) : `[Patch]\n${patch}`, ROOM.attempt),
    `[Reason]\n${cutMiddle(reason, ROOM.attempt / 2)}`,
    mended.length > 0 && `[Mended]\n${oneLine(listed(mended, 12), ROOM.line)}`,
    broke.length > 0 && `[Broke]\n${oneLine(listed(broke, 12), ROOM.line)}`,
  ];
  return `## ${byOwner ? "Rejected by the owner" : "Dropped"}\n${asData(parts.filter(Boolean).join("\n"))}`;
}

function repairText({ proposal, mended, broke }: Repair): string {
  return [
    "# Repair this change",
    `It mends ${plural(mended.length, "case")} and breaks ${broke.length}, so it is not in the skill.`,
    asData(`${cutMiddle(changeText(proposal), 4 * ROOM.attempt)}\n[Mended]\n${oneLine(listed(mended, 30), 600)}`),
    "These pass without it, and fail with it:",
    trialsText(broke.slice(0, SHOWN.failures)),
    "Find what tells the broken cases from the mended ones. Then propose whole new versions of the change, each of " +
      "which keeps its gain and leaves the broken cases as they were. They apply to the skill as it is shown.",
  ].join("\n\n");
}

function changeText(proposal: Proposal): string {
  return editsOf(proposal)
    .map(({ file, find, replace }) => `[File]\n${file}\n[Find]\n${find}\n[Replace]\n${replace}`)
    .join("\n");
}
