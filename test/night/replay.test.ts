// Whole nights on a real model's recorded answers. The tasks' text is not part of the project.
import { existsSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { countRight, measureRatchet } from "../../bench/live/compare.js";
import { loadRecording, replayOf, withoutQuotes } from "../../bench/live/recording.js";
import { loadTask, TASKS } from "../../bench/live/task.js";

const DATA = "../shared/data";

test.skipIf(!existsSync(DATA)).each(TASKS)("a recorded night on %s ends as it did live", async (name) => {
  const recording = loadRecording(name);
  const { model, seed, calls, outcome } = recording;
  const task = loadTask(DATA, name, seed);
  const { results } = await measureRatchet(task, replayOf(recording, task), { model, seed, calls, small: true });
  const [plain, queued, offered] = [results.plain, results.queued, results.offered].map(countRight);
  expect({ calls: results.queued.calls, right: { plain, queued, offered } }).toEqual(outcome);
  const stored = JSON.stringify(recording);
  expect(task.rows.filter(({ input }) => stored.includes(input))).toEqual([]);
});

test("a recording holds no three words in a row of the data, and gives its answers back whole", async () => {
  const sentence = fc.array(fc.constantFrom("my", "card", "is", "late", "it's", "top-up"), { maxLength: 12 });
  const text = sentence.map((words) => words.join(" "));
  const holds = fc.asyncProperty(text, sentence, async (input, words) => {
    const said = words.join(" ");
    const kept = withoutQuotes(said, input);
    const runs = words.slice(2).map((_word, at) => words.slice(at, at + 3).join(" "));
    expect(runs.filter((run) => input.includes(run) && kept.includes(run))).toEqual([]);
    const replay = replayOf({ answers: { key: [kept, "stop", 1, 1] } }, { rows: [{ input }] });
    expect((await replay("key")).message.content).toBe(said);
  });
  await fc.assert(holds, { seed: 11, numRuns: 300 });
});
