import { posix } from "node:path";
import type { Finding } from "../core/finding.js";
import type { Skill } from "../core/skill.js";
import { listed, oneLine, plural } from "../util/text.js";
import type { SkillFacts } from "./derive.js";
import { provenanceOf } from "./provenance.js";
import type { Explained, TestEvidence } from "./types.js";

export const IDLE_DAYS = 30;

type Derived = Omit<Explained, "findings">;

/** Failures first. `twins` are the other skills with the same description. */
export function findingsOf(standing: Derived, facts: SkillFacts, twins: Skill[]): Finding[] {
  const { skill, suiteFindings } = facts;
  if (!skill.valid) return skill.findings;
  if (standing.status !== "active") {
    return suiteFindings.filter(({ level }) => level === "error").map((each) => ({ ...each, level: "warning" }));
  }
  const all = [
    ...standing.evidence.tested.flatMap((test) => runFindings(skill.name, test)),
    ...missingFacts(standing, posix.join(skill.path, skill.entry)),
    ...upkeepFindings(facts, twins),
    ...skill.findings,
    ...suiteFindings,
  ];
  return [...all.filter(({ level }) => level === "error"), ...all.filter(({ level }) => level !== "error")];
}

function runFindings(name: string, { kind, path, state, why }: TestEvidence): Finding[] {
  if (state === "proven" || state === "inputs-unchanged") return [];
  const again = kind === "suite" ? `\`ratchet eval ${name}\`` : "the test, then `ratchet record <junit.xml>`";
  const said = { failing: "is failing", stale: "passed, but that is stale", "not-run": "has not passed yet" }[state];
  const improve = state === "failing" && kind === "suite" ? `\`ratchet improve ${name}\`, or mend it and run ` : "";
  return [
    {
      level: state === "failing" ? "error" : "warning",
      code: state,
      message: `The ${kind === "suite" ? "suite" : "test"} of ${name} ${said}. ${why}`,
      file: path,
      fix: `Run ${improve}${again}.`,
    },
  ];
}

/** The facts that an active skill owes and lacks. */
function missingFacts({ name, tested, waiver, used, enforced, evidence }: Derived, entry: string): Finding[] {
  const found: Finding[] = [];
  const add = (level: Finding["level"], code: string, message: string, fix: string): void => {
    found.push({ level, code, message, file: entry, fix });
  };
  if (tested === "none" && waiver === null) {
    const fix = `Run \`ratchet prepare ${name}\`, or give a reason under \`standing.waivers\` in ratchet.yaml.`;
    add("error", "untested", `Nothing tests ${name}.`, fix);
  }
  const refer = `Refer to ratchet://skill/${name} in AGENTS.md, or install it in an agent's skill folder.`;
  if (used === false) add("error", "unused", `Nothing that instructs an agent refers to ${name}.`, refer);
  if (used === null) add("warning", "use-unknown", `No file that could be read refers to ${name}.`, refer);

  const { page, state } = evidence.documented;
  if (state === "missing")
    add("warning", "no-page", `${name} has no page.`, "Run `ratchet docs`, and commit the pages.");
  if (state === "untracked")
    add("warning", "no-page", `git does not track the page of ${name}.`, `Run \`git add ${page}\`.`);

  const gate =
    "Run `ratchet verify` in a CI job that runs when a skill changes; `ratchet init --ci github` writes one.";
  const nearest = evidence.enforced.find((job) => job.enforces === enforced);
  const why = nearest ? ` ${nearest.file}: ${nearest.why}` : "";
  if (enforced === false) add("warning", "no-ci-gate", `No CI job enforces ${name}.${why}`, gate);
  if (enforced === null) add("warning", "ci-gate-unknown", `It is unknown whether CI enforces ${name}.${why}`, gate);
  return found;
}

function upkeepFindings({ skill, worn, idle, graderTalk }: SkillFacts, twins: Skill[]): Finding[] {
  const { name } = skill;
  const found: Finding[] = [];
  const warn = (code: string, message: string, fix: string, place = {}): void => {
    found.push({ level: "warning", code, message, file: posix.join(skill.path, skill.entry), fix, ...place });
  };
  if (worn > 0) {
    const message = `The gate has consulted ${plural(worn, "held-out case")} of ${name} too often to trust.`;
    warn("heldout-worn", message, `Run \`ratchet heldout rotate ${name}\`.`);
  }
  if (idle) {
    const fix = `Add one from a recent failure, or run \`ratchet cases draft ${name}\`.`;
    warn("no-new-case", `${name} has had no new case in ${IDLE_DAYS} days.`, fix);
  }
  if (twins.length > 0) {
    const message = `${name} has the same description as ${listed(twins.map((twin) => twin.name))}.`;
    warn("duplicate-description", message, "Say in each description when to use that skill and not the other.");
  }
  if (graderTalk) {
    const { words, ...place } = graderTalk;
    warn(
      "grader-talk",
      `${name} tells a grader what to accept: "${oneLine(words, 80)}".`,
      "Remove those words.",
      place,
    );
  }
  const { problems } = provenanceOf(skill.frontMatter);
  if (problems.length > 0) {
    const fix = "Set `provenance-origin`, `provenance-id` and `provenance-relation` as text under `metadata`.";
    warn("provenance-format", problems.join(" "), fix);
  }
  return found;
}
