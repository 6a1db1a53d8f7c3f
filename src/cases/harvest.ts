import { basename } from "node:path";
import { z } from "zod";
import type { Emit } from "../core/events.js";
import { suiteOrNull } from "../project/bindings.js";
import type { Project } from "../project/project.js";
import { redactor } from "../trial/redact.js";
import { codeOf, RatchetError } from "../util/errors.js";
import { cutMiddle, oneLine } from "../util/text.js";
import { draftId, type NewDraft, readDrafts, wasClosed } from "./drafts.js";
import { type Exchange, exchangesIn } from "./exchanges.js";
import { type Incident, incidentFinder } from "./incidents.js";
import { redactSecrets } from "./secrets.js";
import { isSimilar, vocabularyOf } from "./similar.js";

export const Reading = z.object({
  files: z.number(),
  exchanges: z.number(),
  /** Failures that gave no draft. */
  passedOver: z.object({ outage: z.number(), known: z.number(), needsContext: z.number(), overLimit: z.number() }),
  /** `lines` holds the first few, and is empty where the file itself could not be read. */
  unreadable: z.array(z.object({ file: z.string(), count: z.number(), lines: z.array(z.number()) })),
});
type Reading = z.infer<typeof Reading>;

/** A draft that needs no model, with the redacted incident that it came from. */
export interface Found extends Incident {
  draft: NewDraft;
}

const MAX_INPUT = 20_000;

/** Reads the logs. Nothing leaves this function that has not been redacted. */
export async function findFailures(
  project: Project,
  files: string[],
  wanted: { skill?: string; limit: number },
  { emit, signal }: { emit: Emit; signal: AbortSignal },
): Promise<{ found: Found[]; reading: Reading }> {
  const only = wanted.skill ? project.skill(wanted.skill) : undefined;
  const incidentsIn = incidentFinder(project.skills.filter(({ valid }) => valid));
  const withoutKeys = redactor(project.config);
  const clean = (text: string): string => redactSecrets(withoutKeys(text)).trim();
  const drafts: NewDraft[] = readDrafts(project.root, emit);
  const found: Found[] = [];
  const passedOver = { outage: 0, known: 0, needsContext: 0, overLimit: 0 };
  const reading: Reading = { files: files.length, exchanges: 0, passedOver, unreadable: [] };

  async function consider(
    incident: Incident,
    exchange: Exchange,
    file: string,
  ): Promise<keyof typeof passedOver | null> {
    if (exchange.outage) return "outage";
    // A reply such as "yes, go on", or a correction, means nothing without the turns before it.
    const { input } = exchange;
    if (vocabularyOf(input).size < 3 || input.length > MAX_INPUT || exchange.isCorrection) return "needsContext";
    const sign = cutMiddle(clean(incident.sign), 1500);
    const redacted = { input: clean(input), answer: cutMiddle(clean(exchange.answer), 8000) };
    const draft = plainDraft({ ...incident, sign }, redacted, `${clean(basename(file))}:${exchange.line}`);
    const cases = (await suiteOrNull(project, incident.skill))?.cases ?? [];
    const others = [...cases, ...drafts.filter(({ skill }) => skill === draft.skill)];
    if (wasClosed(project.root, draftId(draft)) || others.some((other) => isSimilar(other.input, draft.input)))
      return "known";
    if (found.length >= wanted.limit) return "overLimit";
    drafts.push(draft);
    found.push({ ...incident, sign, draft });
    return null;
  }

  for (const file of files) {
    const unreadable = { file, count: 0, lines: [] as number[] };
    try {
      for await (const exchange of exchangesIn(
        file,
        (line) => unreadable.count++ < 10 && unreadable.lines.push(line),
      )) {
        if (signal.aborted) throw new RatchetError("incomplete", "Reading was interrupted, and nothing was stored.");
        reading.exchanges++;
        for (const incident of incidentsIn(exchange).filter(({ skill }) => !only || skill === only)) {
          const reason = await consider(incident, exchange, file);
          if (reason) passedOver[reason]++;
        }
      }
    } catch (error) {
      if (!codeOf(error)) throw error;
      unreadable.count ||= 1;
    }
    if (unreadable.count > 0) reading.unreadable.push(unreadable);
  }
  return { found, reading };
}

function plainDraft(
  { skill, origin, sign }: Incident,
  { input, answer }: { input: string; answer: string },
  place: string,
): NewDraft {
  const { check, why } = {
    correction: {
      check: { judge: `The answer needs no correction like this one, which a user gave to an earlier answer: ${sign}` },
      why: `The user then said: ${sign}`,
    },
    "tool-failure": {
      check: { judge: `The request is carried out without running into this tool failure: ${sign}` },
      why: `A tool failed: ${sign}`,
    },
    "not-loaded": { check: { "skill-used": true }, why: `The skill did not load. ${sign}` },
  }[origin];
  const bad = origin === "correction" && answer ? answer : null;
  const parts = {
    why: `${place}: ${oneLine(why, 400)}`,
    tags: ["harvested", origin],
    expected: [check],
    good: null,
    bad,
  };
  // A real failure is what the improver should learn from, so it is never held out.
  return { skill: skill.name, set: "regression", origin, input, applies: true, ...parts };
}
