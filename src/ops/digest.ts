import { z } from "zod";
import { Moved } from "../core/bindings.js";
import { Spent } from "../core/events.js";
import { spending } from "../core/format.js";
import { Stop } from "../core/record.js";
import { STOPPED } from "../loop/handoff.js";
import { bullets, document, inline } from "../util/markdown.js";
import { listed, oneLine } from "../util/text.js";
import { Improvement } from "./improve.js";

export const Digest = z.object({
  skills: z.array(Improvement.extend({ skipped: z.enum(["unchanged", "resting", "budget", "error"]).nullable() })),
  drifted: z.array(z.object({ skill: z.string(), cases: z.array(z.string()), moved: z.array(Moved) })),
  together: z.array(
    z.object({
      candidates: z.array(z.string()),
      verdict: z.enum(["held", "regressed", "inconclusive"]),
      reasons: z.array(z.string()),
    }),
  ),
  spent: Spent,
  stopped: Stop.nullable(),
});
export type Digest = z.output<typeof Digest>;

export interface DigestText {
  sections: { heading: string; items: string[] }[];
  closing: string;
}

/** A sweep in a few lines, for the terminal and for Markdown alike. */
export function digestText({ skills, drifted, together, spent, stopped }: Digest): DigestText {
  const where = (skipped: Digest["skills"][number]["skipped"]): Digest["skills"] =>
    skills.filter((skill) => skill.skipped === skipped);
  const names = (some: Digest["skills"]): string[] =>
    some.length > 0
      ? [
          listed(
            some.map(({ skill }) => skill),
            20,
          ),
        ]
      : [];
  const sections = {
    Queued: skills
      .flatMap(({ candidates }) => candidates)
      .filter(({ state }) => state === "queued" || state === "stale")
      .map(
        ({ id, skill, state, owners, reasons }) =>
          `${id} ${skill}${state === "stale" ? " (stale)" : ""}${owners.length > 0 ? `, for ${owners.join(" ")}` : ""}: ${reasons.join(" ")}`,
      ),
    "Guarded together": together.map(({ candidates, verdict, reasons }) =>
      `${candidates.join(", ")}: ${verdict}. ${reasons.join(" ")}`.trim(),
    ),
    "Handed off": where(null).flatMap(({ skill, handoff }) => {
      if (!handoff) return [];
      const failing = handoff.failing.flatMap(({ cases }) => cases);
      return `${skill}: ${[oneLine(handoff.reason, 300), failing.length > 0 && `Still failing: ${listed(failing)}.`, ...handoff.advice].filter(Boolean).join(" ")}`;
    }),
    Drifted: drifted.map(
      ({ skill, cases, moved }) =>
        `${skill} now fails ${listed(cases)}. ${moved.map(({ message }) => message).join(" ") || "No binding has changed, so the model may have, under the same name."}`,
    ),
    "Could not be worked on": where("error").map(({ skill, handoff }) => `${skill}: ${handoff?.reason}`),
    "Left out for lack of budget": where("budget").map(({ skill, handoff }) => `${skill}: ${handoff?.reason}`),
    "Resting since a handoff": names(where("resting")),
    "Nothing to fix": names(skills.filter(({ outcome }) => outcome === "nothing-to-fix")),
  };
  return {
    sections: Object.entries(sections)
      .filter(([, items]) => items.length > 0)
      .map(([heading, items]) => ({ heading, items })),
    closing: `Spent: ${spending(spent)}.${stopped ? ` ${STOPPED[stopped]} Go on with --resume.` : ""}`,
  };
}

export function digestMarkdown(digest: Digest): string {
  const { sections, closing } = digestText(digest);
  return document(
    "# Ratchet sweep",
    ...sections.map(({ heading, items }) => `## ${heading}\n\n${bullets(items)}`),
    inline(closing),
  );
}
