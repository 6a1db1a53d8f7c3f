import type { z } from "zod";
import type { Entry, Operation } from "./operation.js";

function entry(effect: Entry["effect"]) {
  return <Op extends Operation>(summary: string, load: () => Promise<{ operation: Op }>) => ({ summary, effect, load });
}
const [read, write, spend, decide] = [entry("read"), entry("write"), entry("spend"), entry("decide")];

const SETUP = {
  demo: spend("Run the whole loop on an example, with a local model", () => import("./demo.js")),
  init: write("Set a repository up, and say what its skills lack", () => import("./init.js")),
  prepare: spend("Import, check and draft cases, until each skill's suite can gate", () => import("./prepare.js")),
  doctor: spend("Check the set-up and each provider", () => import("./doctor.js")),
};

const LOOP = {
  eval: spend("Measure skills on fresh trials", () => import("./eval.js")),
  improve: spend("Run a night on one skill", () => import("./improve.js")),
  sweep: spend("Improve every skill under one budget", () => import("./sweep.js")),
  propose: spend("Put a handwritten change through the gate", () => import("./propose.js")),
};

const DECISIONS = {
  queue: read("List the candidates that wait", () => import("./queue.js")),
  show: read("Show one candidate's change and evidence", () => import("./show.js")),
  adopt: decide("Make a candidate's exact version active", () => import("./adopt.js")),
  reject: decide("Turn a candidate down", () => import("./reject.js")),
  rollback: decide("Restore a skill's previous version", () => import("./rollback.js")),
  publish: decide("Open a pull request for each skill with something queued", () => import("./publish.js")),
  log: read("List the ledger's records", () => import("./log.js")),
  gc: write("Drop uncited transcripts and finished branches", () => import("./gc.js")),
  "ledger verify": read("Check that the records are whole and unaltered", () => import("./ledger-verify.js")),
  "ledger repair": decide(
    "Make the ledger whole after a revert, a cherry-pick or a clash",
    () => import("./ledger-repair.js"),
  ),
  report: write("Write the evidence as one HTML page", () => import("./report.js")),
  transcript: read("Show what the agent did on a case", () => import("./transcript.js")),
};

const STUDIES = {
  check: spend("Gate a pull request: no changed skill regressed", () => import("./check.js")),
  retest: spend("Rebase a candidate and gate it again", () => import("./retest.js")),
  calibrate: spend("Measure a suite's noise, and what the gate can detect", () => import("./calibrate.js")),
  ablate: spend("Find the instructions that carry the weight", () => import("./ablate.js")),
  conflicts: spend("Find skills that fail only beside others, and why", () => import("./conflicts.js")),
  canary: spend("Check that a tagged cohort still holds", () => import("./canary.js")),
  regrade: spend("Grade a run's transcripts again, with no new trial", () => import("./regrade.js")),
  judge: decide("Record your own judgment of a case or a run", () => import("./judge.js")),
  "heldout split": write("Hold out a stable share of a skill's cases", () => import("./heldout-split.js")),
  "heldout rotate": write("Move worn held-out cases into the regression suite", () => import("./heldout-rotate.js")),
};

const CASES = {
  import: write("Convert other tools' eval files to cases", () => import("./import.js")),
  harvest: spend("Draft cases from failures in transcripts", () => import("./harvest.js")),
  "cases draft": spend("Have a model draft cases and scripted checks", () => import("./cases-draft.js")),
  "cases add": write("Turn one failure into a case", () => import("./cases-add.js")),
  "cases list": read("Show the drafts that wait", () => import("./cases-list.js")),
  "cases accept": decide("Write drafts into their suites", () => import("./cases-accept.js")),
  "cases discard": decide("Delete drafts", () => import("./cases-discard.js")),
};

const STANDING = {
  status: read("List what the repository can prove of each skill", () => import("./status.js")),
  explain: read("Give the evidence for one skill's standing", () => import("./explain.js")),
  verify: read("Fail if a skill is untested, unused or failing; calls no model", () => import("./verify.js")),
  record: write("Put an outside test run in the ledger", () => import("./record.js")),
  docs: write("Generate each skill's page and a catalogue", () => import("./docs.js")),
  receipt: write("Export what an installer needs to know of a skill", () => import("./receipt.js")),
  "receipt verify": read("Check a receipt against a skill's folder", () => import("./receipt-verify.js")),
};

export const GROUPS = {
  "Set up": SETUP,
  "Measure and improve": LOOP,
  "Review and decide": DECISIONS,
  Investigate: STUDIES,
  Cases: CASES,
  Standing: STANDING,
};

/** Every operation, by its command's name. */
export const CATALOGUE = { ...SETUP, ...LOOP, ...DECISIONS, ...STUDIES, ...CASES, ...STANDING };
export type OperationName = keyof typeof CATALOGUE;

type Loaded<Name extends OperationName> = Awaited<ReturnType<(typeof CATALOGUE)[Name]["load"]>>["operation"];
export type Input<Name extends OperationName> = z.input<Loaded<Name>["input"]>;
export type Output<Name extends OperationName> = z.output<Loaded<Name>["output"]>;
