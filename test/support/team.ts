// A repository after one night, for tests of what a team then does with git. The night is run once and copied.
import { cpSync } from "node:fs";
import { Ledger } from "../../src/ledger/ledger.js";
import { folder } from "./builders.js";
import { at } from "./repo.js";
import { world } from "./world.js";

export const SKILL = "skills/colours/SKILL.md";

/** Gives a function that copies the repository. `colours` has one candidate queued, and the ledger is not committed. */
export function afterNight(options) {
  let night;
  return async () => {
    night ??= world(options).then(async (repo) => {
      await repo.api.improve({ skill: "colours" });
      return { root: repo.root, candidate: (await repo.api.queue()).candidates.at(-1) };
    });
    const { root, candidate } = await night;
    const repo = at(folder());
    cpSync(root, repo.root, { recursive: true });
    return { repo, candidate, id: candidate.id };
  };
}

export const stateOf = async (repo, id) => (await repo.api.show({ id })).state;

/** Records a candidate's verdict again with other fields, as a later night would. */
export function judgeAgain(repo, id, fields = {}) {
  const ledger = new Ledger(repo.root);
  const verdict = ledger.open(ledger.records().findLast((record) => record.candidate === id));
  return ledger.append({ ...verdict, ...fields });
}
