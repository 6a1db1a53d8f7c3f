import { z } from "zod";
import { accountMarkdown } from "../candidate/account/markdown.js";
import { Account, present } from "../candidate/account/types.js";
import { Moved } from "../core/bindings.js";
import { Spent } from "../core/events.js";
import { errorText, spending, stopText } from "../core/format.js";
import { Stop } from "../core/record.js";
import { bullets, document, inline } from "../util/markdown.js";
import { listed, oneLine } from "../util/text.js";
import { Improvement } from "./improve.js";

export const Digest = z.object({
  skills: z.array(Improvement.extend({ skipped: z.enum(["unchanged", "resting", "budget", "error"]).nullable() })),
  /** The night's outcome in one line. */
  summary: z.string().optional(),
  /** Of each stack and trade that waits. A digest is posted where anyone reads it, so they name no held-out case. */
  accounts: z.array(Account),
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

/** GitHub drops a job's summary of more than a megabyte. */
const MOST_ACCOUNTS = 15;
const TOGETHER = { held: "nothing got worse", regressed: "they conflict", inconclusive: "testing did not finish" };

export interface DigestText {
  /** The outcome and the cost. */
  opening: string;
  sections: { heading: string; items: string[] }[];
}

export function spentText(spent: Spent, stopped: Stop | null, summary?: string): string {
  return `Spent: ${spending(spent)}. ${stopText(stopped, spent, summary) ?? ""}`.trim();
}

/** A sweep in a few lines, for the terminal and for Markdown alike. */
export function digestText({ skills, summary, accounts, drifted, together, spent, stopped }: Digest): DigestText {
  const where = (skipped: Digest["skills"][number]["skipped"]): Digest["skills"] =>
    skills.filter((skill) => skill.skipped === skipped);
  const names = (some: Digest["skills"]): string[] => {
    const all = some.map(({ skill }) => skill);
    return all.length > 0 ? [listed(all, 20)] : [];
  };
  const candidates = new Map(skills.flatMap((skill) => skill.candidates).map((each) => [each.id, each]));
  const waiting = (trades: boolean): string[] =>
    accounts
      .filter(({ id }) => Boolean(candidates.get(id)?.trade) === trades)
      .map(({ id, skill, status, summary, why, comesWith }) => {
        const owners = candidates.get(id)?.owners.join(" ");
        const stack = comesWith.length > 0 ? ` Adopting it adopts ${listed(comesWith)} too.` : "";
        return `${skill} ${id}${owners ? `, for ${owners}` : ""}: ${status}; ${summary}.${stack} Why: ${oneLine(why, 200)}`;
      });
  const named = (id: string): string => `${candidates.get(id)?.skill ?? ""} ${id}`.trim();
  const unfinished = (wasStopped: boolean): string[] =>
    where(null).flatMap(({ skill, handoff, stopped }) => {
      if (!handoff || Boolean(stopped) !== wasStopped) return [];
      const failing = handoff.failing.flatMap(({ cases }) => cases);
      const still = failing.length > 0 && `Still failing: ${listed(failing)}.`;
      return `${skill}: ${present([oneLine(errorText(handoff.reason), 300), still, ...handoff.advice]).join(" ")}`;
    });
  const sections = {
    Queued: waiting(false),
    "Trades, which mend some cases and break others": waiting(true),
    // The reasons may name held-out cases. Each account gives those that do not.
    "Tested together": together.map(
      ({ candidates, verdict }) => `${listed(candidates.map(named), 20)}: ${TOGETHER[verdict]}.`,
    ),
    "Handed off to you": unfinished(false),
    "Not finished: the next run goes on": unfinished(true),
    "Worse than it was": drifted.map(
      ({ skill, cases, moved }) =>
        `${skill} now fails ${listed(cases)}. ${moved.map(({ message }) => message).join(" ") || "Nothing here has changed, so the model may have, under the same name."}`,
    ),
    "Could not be worked on": where("error").map(({ skill, handoff }) => `${skill}: ${handoff?.reason}`),
    "Left out for lack of budget": where("budget").map(({ skill, handoff }) => `${skill}: ${handoff?.reason}`),
    "Resting since a handoff": names(where("resting")),
    "Nothing to fix": names(skills.filter(({ outcome }) => outcome === "nothing-to-fix")),
  };
  return {
    opening: `${summary ?? ""} ${spentText(spent, stopped, summary)}`.trim(),
    sections: Object.entries(sections)
      .filter(([, items]) => items.length > 0)
      .map(([heading, items]) => ({ heading, items })),
  };
}

/** `mask` goes over the night's own sentences, which are written for the owner. */
export function digestMarkdown(digest: Digest, mask: (text: string) => string): string {
  const { opening, sections } = digestText({
    ...digest,
    summary: mask(digest.summary ?? ""),
    skills: digest.skills.map(({ handoff, ...skill }) => ({
      ...skill,
      handoff: handoff && { ...handoff, reason: mask(handoff.reason) },
    })),
  });
  return document(
    "# Ratchet sweep",
    inline(opening),
    ...sections.map(({ heading, items }) => `## ${heading}\n\n${bullets(items)}`),
    ...digest.accounts.slice(0, MOST_ACCOUNTS).map((each) => accountMarkdown(each, { statistics: false }).trimEnd()),
    digest.accounts.length > MOST_ACCOUNTS && "For the others, run `ratchet show <id>`.",
  );
}
