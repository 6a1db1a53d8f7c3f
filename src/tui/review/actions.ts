import { isQueued, waits } from "../../core/candidate.js";
import { dollars, whole } from "../../core/format.js";
import { editableCopy } from "../../ops/editable.js";
import type { Estimate } from "../../run/estimate.js";
import { messageOf, RatchetError } from "../../util/errors.js";
import { listed } from "../../util/text.js";
import { blockLines, styleOf } from "../account.js";
import { type Line, paragraph } from "../text.js";
import type { Draft, Shown } from "./data.js";
import type { Review } from "./review.js";

const refuse = (problem: string): RatchetError => new RatchetError("refused", problem);

export async function adopt(review: Review, candidate: Shown): Promise<void> {
  if (candidate.state === "offered") throw refuse(`${candidate.id} breaks some cases. Press T to accept that trade.`);
  await take(review, candidate);
}

export async function acceptTrade(review: Review, candidate: Shown): Promise<void> {
  if (!candidate.trade) throw refuse(`${candidate.id} is not a trade.`);
  await take(review, candidate);
}

async function take(review: Review, candidate: Shown): Promise<void> {
  const { id, skill, state, account } = candidate;
  if (state === "stale") throw refuse(`The verdict on ${id} is stale. Press t to retest it.`);
  if (state === "adopted") throw refuse(`${id} has been adopted. To undo that: ratchet rollback ${skill}`);
  if (candidate.verdict === "invalid") throw refuse(`${id} is invalid and was never tested, so it cannot be adopted.`);
  if (!waits(candidate)) throw refuse(`${id} was ${state}. To overrule that: ratchet adopt ${id} --force`);

  const ids = listed([...account.comesWith, id]);
  const title = candidate.trade ? `Accept the trade, and adopt ${ids} for ${skill}?` : `Adopt ${ids} for ${skill}?`;
  const cautions = account.sections.filter(({ topic }) => ["warning", "worse", "untested"].includes(topic));
  const reason = await askReason(review, `adopt ${id}`, title, (width) =>
    cautions.flatMap(({ title, blocks }) => [
      ...paragraph(title, width, "bold"),
      ...blocks.filter(({ kind }) => kind !== "answers").flatMap((block) => blockLines(block, width, false)),
    ]),
  );
  if (!reason) return;
  const record = await review.working(`Adopting ${id}`, async (operations) => {
    // A file may have changed, or another process may have gated it again, while the owner was reading.
    const now = await operations.call("show", { id });
    if (now.at !== candidate.at || now.state !== state) return null;
    return operations.call("adopt", { id, reason, acceptTrade: state === "offered" });
  });
  if (record)
    return decided(review, `adopt ${id}`, `Adopted ${listed(record.candidates)} for ${skill}, and committed.`);
  await showCandidate(review, id);
  review.say(`${id} changed while you read it, so nothing was adopted. This is how it stands now.`, "warn");
}

export async function reject(review: Review, { id, skill, decision, state }: Shown): Promise<void> {
  if (decision) throw refuse(`${id} has already been ${state.replace("-", " ")}.`);
  const reason = await askReason(review, `reject ${id}`, `Reject ${id} for ${skill}?`, (width) =>
    paragraph("The improver is told your reason, and may not propose this change again.", width),
  );
  if (!reason) return;
  await review.working(`Rejecting ${id}`, (operations) => operations.call("reject", { id, reason }));
  await decided(review, `reject ${id}`, `Rejected ${id} for ${skill}, and committed.`);
}

export async function retest(review: Review, { id }: Shown): Promise<void> {
  const estimate = await review.working("Estimating", async (operations) => {
    const { state, guardedIn } = await operations.call("show", { id });
    return state === "queued" && !guardedIn ? null : operations.estimate("retest", { id });
  });
  if (!estimate) {
    await showCandidate(review, id);
    return review.say(`The verdict on ${id} is current, so there is nothing to test again.`, "dim");
  }
  if (!(await maySpend(review, `Retest ${id}?`, estimate))) return;
  const gated = await review.working(`Retesting ${id}`, (operations) => operations.call("retest", { id }), true);
  await showCandidate(review, gated.id);
  const { status, tone } = gated.account;
  review.say(`Retested ${id}${gated.id === id ? "" : ` as ${gated.id}`}: ${status}.`, styleOf(tone));
}

/** The copy stays on disk until a queued candidate holds it, so no failure loses the owner's words. */
export async function edit(review: Review, candidate: Shown): Promise<void> {
  const { id, skill } = candidate;
  const copy = await review.working("Copying its files", () => editableCopy(review.options.directory, id));
  const kept = `Your edit of ${id} is kept in ${copy.shown}`;
  review.epilogue.set(copy.folder, `${kept}. Gate it with: ratchet propose ${skill} --from ${copy.shown}`);
  const discard = (): void => {
    copy.remove();
    review.epilogue.delete(copy.folder);
  };
  try {
    review.options.runEditor(copy.files);
    if (!copy.isEdited()) {
      discard();
      return review.say("Nothing was changed.", "dim");
    }
    const input = { skill, from: copy.folder, why: `The owner's edit of ${id}.` };
    const estimate = await review.working("Estimating", (operations) => operations.estimate("propose", input));
    if (!(await maySpend(review, "Gate your edit as a new candidate?", estimate))) {
      return review.say(`${kept}. Press e to go on with it.`, "warn");
    }
    const gated = await review.working("Gating your edit", (operations) => operations.call("propose", input), true);
    if (isQueued(gated.verdict)) discard();
    await showCandidate(review, gated.id);
    const sequel = isQueued(gated.verdict) ? waits(candidate) && `${id} still waits too.` : `${kept}.`;
    review.say(`Your edit is ${gated.id}: ${gated.account.status}. ${sequel || ""}`, styleOf(gated.account.tone));
  } catch (error) {
    if (review.epilogue.has(copy.folder) && !copy.isEdited()) discard();
    // Where the edit is comes first, since a long error may be cut.
    throw review.epilogue.has(copy.folder) ? refuse(`${kept}. ${messageOf(error)}`) : error;
  }
}

export async function settleDraft(
  review: Review,
  { id, skill, set }: Draft,
  verb: "accept" | "discard",
): Promise<void> {
  const [title, effect, done] =
    verb === "accept"
      ? [
          `Add ${id} to the ${set === "heldout" ? "held-out" : set} cases of ${skill}?`,
          "The suite changes, so queued verdicts that rest on it turn stale. Decide on those first.",
          `Accepted ${id} for ${skill}. The suite's files are not yet committed.`,
        ]
      : [`Discard ${id}?`, "It will not become a case.", `Discarded ${id}.`];
  if (!(await review.ask({ title, lines: (width) => paragraph(effect, width), text: null }))) return;
  await review.working(title, (operations) => operations.call(`cases ${verb}`, { ids: [id] }));
  await decided(review, `${verb} ${id}`, done);
  const next = review.entries()[review.cursor];
  if (next?.draft) await review.open(next);
}

export async function askReason(
  review: Review,
  key: string,
  title: string,
  lines: (width: number) => Line[],
): Promise<string | null> {
  const reason = await review.ask({ title, lines, text: review.unsent.get(key) ?? "" });
  if (reason) review.unsent.set(key, reason);
  return reason;
}

async function decided(review: Review, key: string, text: string): Promise<void> {
  review.unsent.delete(key);
  review.epilogue.set(key, text);
  review.opened = null;
  await review.reload();
  review.say(text, "good");
}

export async function showCandidate(review: Review, id: string): Promise<void> {
  await review.reload();
  review.filter = "";
  for (const tab of ["Queue", "Trades", "Dropped", "History"] as const) {
    const index = review.entries(tab).findIndex(({ candidate }) => candidate === id);
    const entry = review.entries(tab)[index];
    if (!entry) continue;
    review.tab = tab;
    review.cursor = index;
    return review.open(entry);
  }
}

function maySpend(review: Review, question: string, estimate: Estimate): Promise<string | null> {
  const { trials, calls, usd, budget, fits, basis } = estimate;
  const range = ({ least, most }: Estimate["trials"], show = whole): string => `${show(least)} to about ${show(most)}`;
  const cost = usd ? range(usd, dollars) : "no known price";
  const lines = (width: number): Line[] => [
    ...paragraph(`Trials: ${range(trials)}. Calls: ${range(calls)}. Cost: ${cost}.`, width, "bold"),
    ...(fits ? [] : paragraph("The budget does not cover the least.", width, "bad")),
    ...paragraph(`It stops at ${whole(budget.calls)} calls or ${dollars(budget.usd)}. Estimated from ${basis}.`, width),
  ];
  return review.ask({ title: `${question} This calls the model.`, lines, text: null });
}
