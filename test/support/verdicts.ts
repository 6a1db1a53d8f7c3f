// Verdicts written by hand, for tests of what an owner is told.
import { Ledger } from "../../src/ledger/ledger.js";

const counts = (passed, runs = 4) => ({
  passed,
  failed: runs - passed,
  errors: 0,
  ungraded: 0,
  loaded: null,
  why: passed < runs ? ["The answer was wrong."] : [],
  transcript: null,
});

/** A case that passed `before` of its four runs, and then `after`. A full swing is marked as the gate marks it. */
export const cell = (id, before, after, more = {}) => ({
  skill: "colours",
  case: id,
  set: "regression",
  applies: true,
  arm: "alone",
  deployment: null,
  before: counts(before),
  after: counts(after),
  mark: { 4: "improved", "-4": "broke" }[after - before] ?? null,
  ...more,
});

/** Records a real candidate's verdict again with these fields changed. `cells` makes its cells from the real ones. */
export function forge(repo, id, { cells = (real) => real, ...fields }) {
  const ledger = new Ledger(repo.root);
  const { format, hash, at, parents, ...body } = ledger.open(
    ledger.records().findLast((each) => each.type === "verdict" && each.candidate === id),
  );
  const { evidence } = body.detail;
  ledger.append({
    ...body,
    detail: { ...body.detail, evidence: { ...evidence, cells: cells(evidence.cells) } },
    ...fields,
  });
}

/** Turns a queued candidate into a trade that gives up the case `grass`. */
export function forgeTrade(repo, id) {
  forge(repo, id, {
    verdict: "regressed",
    trade: { gained: ["sky"], lost: ["grass"] },
    cells: (real) => [...real.filter((each) => each.case !== "grass"), cell("grass", 4, 0)],
  });
}

export function forgeJoint(repo, candidates, verdict) {
  new Ledger(repo.root).append({
    type: "joint",
    run: "by-hand",
    candidates: candidates.map(({ id, skill, version }) => ({ id, skill, version })),
    verdict,
    reasons: verdict === "regressed" ? ["Together they break grass."] : [],
    consulted: [],
  });
}
