import type { Source } from "../run/source.js";
import { inLanes } from "../util/lanes.js";
import { isMeasured } from "../verdict/baseline.js";
import type { Climb, Step } from "./climb.js";
import type { Purse } from "./purse.js";

/** A skill's place in a night. */
export interface Turn {
  climb: Climb;
  /** What earlier nights left unfinished or stale. */
  carried: Step[];
  /** How many sweeps have passed it over. */
  waited: number;
}

/** Each answers false if the skill's own trouble ended its turn. */
export interface Work {
  survey(turn: Turn): Promise<boolean>;
  ascend(turn: Turn): Promise<boolean>;
}

/** Surveys are not lost, but they mend nothing. Each wave of them gets this share of what is left. */
const SURVEYS = 1 / 3;

/**
 * Gives skills their turns, in waves: survey some, and work on those first where the most failures can be mended for
 * the money. Answers with the turns that were not begun, for lack of budget.
 */
export async function schedule(
  source: Source,
  purse: Purse,
  turns: Turn[],
  work: Work,
  hasDelivered = false,
): Promise<Turn[]> {
  const each = async (some: Turn[], lanes: number, task: (turn: Turn) => Promise<boolean>): Promise<Turn[]> => {
    const kept = await inLanes(some, lanes, task);
    return some.filter((_turn, index) => kept[index]);
  };
  const toFinish = ({ climb }: Turn): number => purse.costs(climb).attempt + purse.costs(climb).proof;
  const worth = (turn: Turn): number => (turn.climb.failing.length * (1 + turn.waited)) / toFinish(turn);
  const isFree = ({ climb, carried }: Turn): boolean =>
    carried.length > 0 || climb.end !== null || climb.failing.length === 0;

  const most = purse.most(turns.map(({ climb }) => climb));
  /** Whether a surveyed skill waits for its rank. With enough for all, it goes on at once and keeps the pool busy. */
  const surveyToRank = async (turn: Turn): Promise<boolean> => {
    if (!(await work.survey(turn))) return false;
    if (purse.left() < most) return true;
    await work.ascend(turn);
    return false;
  };

  // A library's first change is hurried to the queue. After that, the most changes for the money come first.
  const many = turns.length > 2 && hasDelivered;
  const due = [...turns];
  const deferred: Turn[] = [];
  for (let wave = nextWave(source, purse, due); wave.length > 0; wave = nextWave(source, purse, due)) {
    const surveyed = await each(wave, source.config.concurrency, surveyToRank);
    // What earlier nights have paid for comes first, whatever is set aside for the library.
    const first = surveyed.filter(isFree);
    const rest = surveyed.filter((turn) => !isFree(turn)).sort((a, b) => worth(b) - worth(a));
    for (const group of [first, rest]) {
      await each(group, purse.setLanes(group.map(({ climb }) => climb)), async (turn) => {
        if (turn.carried.length > 0 || !isFree(turn)) purse.plan(turn, many);
        if (group === first || purse.covers(turn.climb, toFinish(turn))) return work.ascend(turn);
        deferred.push(turn);
        return true;
      });
    }
    purse.review();
    if (deferred.length > 0 && !due.some((turn) => purse.spare(turn.climb) >= toFinish(turn) + toSurvey(purse, turn)))
      break;
  }
  // A skill that cannot fit gets only what the others have left, and goes on from there on a later night.
  purse.lanes = 1;
  for (const turn of deferred) await work.ascend(turn);
  return due;
}

/** Nothing for a skill whose trials are recalled. */
function toSurvey(purse: Purse, { climb }: Turn): number {
  const { own } = climb.baseline;
  const missing = own.filter((cell) => !isMeasured(climb.floor.variant, cell)).length;
  return Math.ceil((purse.costs(climb).survey * missing) / own.length);
}

/** Takes from `due` the skills to survey next. No survey is begun that the budget cannot finish. */
function nextWave(source: Source, purse: Purse, due: Turn[]): Turn[] {
  const wave: Turn[] = [];
  let planned = 0;
  for (const turn of source.stopped ? [] : [...due]) {
    // What earlier nights began is finished before anything new is planned.
    if (wave[0]?.carried.length && turn.carried.length === 0) break;
    const trials = toSurvey(purse, turn);
    const share = wave.length > 0 && turn.carried.length === 0 ? SURVEYS : 1;
    const left = turn.carried.length > 0 ? purse.left() : purse.spare(turn.climb);
    if (planned + trials > share * left) {
      if (wave.length === 0)
        purse.covers(turn.climb, trials + purse.costs(turn.climb).attempt + purse.costs(turn.climb).proof);
      continue;
    }
    planned += trials;
    wave.push(...due.splice(due.indexOf(turn), 1));
    // The first skill shows what a trial costs. With tools, that can be a hundred times the guess.
    if (!purse.isMeasured && planned * 100 > left) break;
  }
  return wave;
}
