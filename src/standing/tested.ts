import { short } from "../util/hash.js";
import { RUN_STATES, type Standing, type TestEvidence } from "./types.js";

/** One run of a suite or of a marked test file. */
export interface TestRun {
  record: string;
  at: string;
  /** `partial`: nothing failed, but it left something unrun or graded nothing. */
  outcome: "passed" | "failed" | "partial";
  summary: string;
  /** Null when the files differed from every commit. */
  commit: string | null;
  /** Whether nothing outside `ledger/` and `candidates/` differs from that commit. */
  sameTree: boolean;
  /** Which of its inputs have changed since, as sentences. */
  moved: string[];
}

export interface Test extends Pick<TestEvidence, "kind" | "path"> {
  /** Oldest first. */
  runs: TestRun[];
}

/**
 * The latest run on the present inputs, or failing that the latest run. So evidence returns with the bytes that it
 * judged, and an edit alone never clears a failure.
 */
export function decidingRun<Run extends TestRun>(runs: Run[]): Run | undefined {
  const conclusive = runs.filter((run) => run.outcome !== "partial");
  return conclusive.findLast((run) => run.moved.length === 0) ?? conclusive.at(-1);
}

/** Suites and marked test files are judged alike. */
export function judgeTest({ kind, path, runs }: Test): TestEvidence {
  const run = decidingRun(runs);
  if (!run) {
    const partial = runs.at(-1);
    const why = partial ? `Its latest run does not count. ${partial.summary}` : "No run is in the ledger.";
    return { kind, path, state: "not-run", why, run: null };
  }
  const { record, at, commit, summary } = run;
  return { kind, path, ...stateOf(run), run: { record, at, commit, summary } };
}

/** A skill stands as well as the worst of its tests. */
export function testedBy(tests: TestEvidence[]): Standing["tested"] {
  return RUN_STATES.findLast((state) => tests.some((test) => test.state === state)) ?? "none";
}

function stateOf({ outcome, summary, commit, sameTree, moved }: TestRun): Pick<TestEvidence, "state" | "why"> {
  const changes = [...moved.slice(0, 3), ...(moved.length > 3 ? [`So have ${moved.length - 3} more inputs.`] : [])];
  if (outcome === "failed") {
    return {
      state: "failing",
      why: [summary, ...changes, ...(moved.length ? ["No run has passed since."] : [])].join(" "),
    };
  }
  if (moved.length > 0) return { state: "stale", why: changes.join(" ") };
  if (commit && sameTree)
    return { state: "proven", why: `It passed on commit ${short(commit)}, and nothing differs from that.` };
  const rest = commit
    ? `The other files are not known to equal commit ${short(commit)}.`
    : "It ran on uncommitted files.";
  return { state: "inputs-unchanged", why: `It passed, and its inputs are the same. ${rest}` };
}
