import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { writeAtomic } from "../../src/util/files.js";
import type { Answer, Source } from "./proxy.js";
import type { Task } from "./task.js";

/** This many words in a row of the data are stored as their place in it. */
const QUOTE = 3;

/** One night's answers by the hash of each request, and what came of them. It holds none of the data's text. */
export interface Recording {
  model: string;
  seed: number;
  calls: number;
  outcome: Outcome;
  /** The text, why it ended, and the tokens read and written. */
  answers: Record<string, [string, string, number, number]>;
}

export interface Outcome {
  calls: number;
  /** The `test` rows that are right with the plain skill, the queued stack and the offered trade. */
  right: { plain: number; queued: number; offered: number };
}

const pathOf = (task: string): string => fileURLToPath(new URL(`recordings/${task}.json`, import.meta.url));
const textOf = ({ rows }: Task): string => rows.map(({ input }) => input).join("\n");

export function saveRecording(task: Task, facts: Omit<Recording, "answers">, answers: Map<string, Answer>): void {
  const data = textOf(task);
  const lines = [...answers].map(([key, { message, finish_reason, usage }]) => {
    const kept = [
      withoutQuotes(message.content ?? "", data),
      finish_reason,
      usage.prompt_tokens,
      usage.completion_tokens,
    ];
    return `"${key}":${JSON.stringify(kept)}`;
  });
  writeAtomic(pathOf(task.name), `${JSON.stringify(facts).slice(0, -1)},"answers":{\n${lines.join(",\n")}\n}}\n`);
}

export function loadRecording(task: string): Recording {
  return JSON.parse(readFileSync(pathOf(task), "utf8"));
}

export function replayOf({ answers }: Recording, task: Task): Source {
  const data = textOf(task);
  return async (key) => {
    const answer = answers[key];
    if (!answer) throw new Error("This request was not recorded. Run `npm run bench:live -- --record` again.");
    const [text, finish_reason, prompt_tokens, completion_tokens] = answer;
    const content = text.replace(/⟦(\d+)\+(\d+)⟧/g, (_, at, length) => data.slice(+at, +at + +length));
    return { message: { content }, finish_reason, usage: { prompt_tokens, completion_tokens } };
  };
}

/** An improver may quote the cases that it was shown. */
export function withoutQuotes(text: string, data: string): string {
  const words = [...text.matchAll(/[\p{L}\p{N}_'’-]+/gu)].map(({ index, 0: word }) => [index, index + word.length]);
  const span = (first: number, last: number) => text.slice(words[first]?.[0], words[last]?.[1]);
  let [kept, from] = ["", 0];
  for (let first = 0; first + QUOTE <= words.length; first++) {
    let last = first + QUOTE - 1;
    if (!data.includes(span(first, last))) continue;
    while (last + 1 < words.length && data.includes(span(first, last + 1))) last++;
    const quote = span(first, last);
    kept += `${text.slice(from, words[first]?.[0])}⟦${data.indexOf(quote)}+${quote.length}⟧`;
    [from, first] = [words[last]?.[1] ?? 0, last];
  }
  return kept + text.slice(from);
}
