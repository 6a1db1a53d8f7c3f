import { boundHash } from "../../core/bindings.js";
import { RatchetError } from "../../core/errors.js";
import { commitOf, git, literal } from "../../core/git.js";
import { sha256 } from "../../core/hash.js";
import type { Skill } from "../../core/skill.js";
import type { Case, Suite } from "../../core/suite.js";
import type { TrialLine } from "../../ledger/trial-file.js";
import { loadSuite, suiteFolder } from "../../suite/load.js";
import { Journal } from "../../trial/journal.js";
import { deploymentsOf } from "../deployments.js";
import type { Project } from "../project.js";
import { Side } from "../side.js";
import { cellOf } from "../subject.js";
import { atCommit } from "./snapshot.js";

const COMMITS_SEARCHED = 10;

/** One skill's trials in one run. */
interface Ran {
  run: string;
  skill: Skill;
  trials: TrialLine[];
}

/**
 * The cases as a run had them, as far as that can be shown. A trial does not hold its case, so they are looked for
 * in the present suite and then in git.
 */
export async function casesThen(project: Project, ran: Ran, present: Suite): Promise<Case[]> {
  const { root } = project;
  const { run, skill } = ran;
  const records = project.ledger.records().filter((record) => "run" in record && record.run === run);
  const hashes = records.flatMap((record) => {
    if (!("bindings" in record)) return [];
    const { suite, neighbours } = record.bindings;
    return (record.skill === skill.name ? suite : neighbours[skill.name]?.suite) ?? [];
  });
  const fits = (suite: Suite): boolean => {
    const { hash, settings } = suite;
    const asNeighbour = boundHash(settings.product ? sha256(hash + settings.product.hash) : hash);
    return hashes.includes(hash) || hashes.includes(asNeighbour) || keyed(project, ran, suite).length > 0;
  };
  if (fits(present)) return present.cases;

  const folders = [suiteFolder(root, skill, "regression"), suiteFolder(root, skill, "heldout"), skill.path];
  const log = await git(root, ["rev-list", `--max-count=${COMMITS_SEARCHED}`, "HEAD", "--", ...folders.map(literal)]);
  const recorded = records.flatMap((record) => (record.type === "measurement" && record.commit) || []);
  for (const ref of new Set([...recorded, ...log.split("\n").filter(Boolean)])) {
    const commit = await commitOf(root, ref);
    const suite = commit && (await atCommit(project, commit, (copy) => loadSuite(copy, skill).catch(unreadable)));
    if (suite && fits(suite)) return suite.cases;
  }
  return [...new Set(hashes)].flatMap((hash) => keyed(project, ran, { ...present, hash }));
}

/** The cases that give the key of one of the run's trials. A key covers the case's hash and the suite's, so it proves both. */
function keyed(project: Project, { run, skill, trials }: Ran, suite: Suite): Case[] {
  const journal = new Journal(project.root, run);
  const keys = new Set(trials.map(({ key }) => key));
  const phases = [...new Set(trials.map(({ phase }) => phase))];
  const deployments = deploymentsOf(project, skill);
  return suite.cases.filter((each) =>
    [
      cellOf(suite, each, "without", { name: null, members: [] }),
      cellOf(suite, each, "alone", { name: null, members: [skill] }),
      ...deployments.map((deployment) => cellOf(suite, each, "together", deployment)),
    ].some((cell) => {
      const { name } = new Side().work(cell);
      return phases.some((phase) => keys.has(journal.nextKey(skill.name, `${phase} ${name}`)));
    }),
  );
}

function unreadable(error: unknown): null {
  if (error instanceof RatchetError) return null;
  throw error;
}
