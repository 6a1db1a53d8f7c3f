import type { Skill } from "../../src/core/skill.js";
import type { RatchetEvent } from "../../src/index.js";
import { type Source, startProxy } from "./proxy.js";
import type { Task } from "./task.js";
import { runGepa, runRatchet, score, type Terms } from "./tools.js";

/** What a tool handed over, measured on the `test` rows. Scoring is not counted in its calls. */
export interface Result {
  calls: number;
  tokens: number;
  right: boolean[];
  body: string;
}

type Settings = Omit<Terms, "url">;

/** A skill stays as it was where nothing is queued, and as queued where no trade is offered. */
export function measureRatchet(
  task: Task,
  source: Source,
  settings: Settings,
  onEvent?: (event: RatchetEvent) => void,
) {
  return counted(task, source, settings, async (terms) => {
    const { queued, offered } = await runRatchet(task, terms, onEvent);
    return { plain: task.skill, queued: queued ?? task.skill, offered: offered ?? queued ?? task.skill };
  });
}

export function measureGepa(task: Task, source: Source, settings: Settings, python: string) {
  return counted(task, source, settings, async (terms) => ({ best: await runGepa(task, terms, python) }));
}

async function counted<Name extends string>(
  task: Task,
  source: Source,
  settings: Settings,
  run: (terms: Terms) => Promise<Record<Name, Skill>>,
) {
  const { url, asked, answers, close } = await startProxy(source);
  try {
    const terms = { ...settings, url };
    const skills = await run(terms);
    const calls = asked.length;
    const usages = asked.flatMap((key) => answers.get(key)?.usage ?? []);
    const tokens = usages.reduce((sum, usage) => sum + usage.prompt_tokens + usage.completion_tokens, 0);
    const results = {} as Record<Name, Result>;
    for (const [name, skill] of Object.entries<Skill>(skills)) {
      results[name as Name] = { calls, tokens, right: await score(task, skill, terms), body: skill.body };
    }
    return { results, answers };
  } finally {
    close();
  }
}

export const countRight = ({ right }: Result): number => right.filter(Boolean).length;
