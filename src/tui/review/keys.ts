import { charactersOf } from "../text.js";
import { acceptTrade, adopt, edit, reject, retest, settleDraft } from "./actions.js";
import { correct } from "./corrections.js";
import { TABS } from "./entries.js";
import { bodyHeight, isTooSmall, scrollLimit } from "./frame.js";
import type { Prompt, Review } from "./review.js";

/** One character, or a name such as `enter`, `up` or `ctrl-c`. */
export type Key = string;

const ALIASES: Record<Key, Key> = { j: "down", k: "up", " ": "pagedown", b: "pageup", g: "home", G: "end" };
const ON_PROPOSAL = new Map(Object.entries({ a: adopt, T: acceptTrade, r: reject, e: edit, c: correct, t: retest }));

export function press(review: Review, key: Key): void {
  const { work, prompt } = review;
  if (work) {
    // Other keys are dropped and not saved up, so that none acts on a screen that the owner has not seen.
    if (work.spends && (key === "escape" || key === "ctrl-c")) work.controller.abort();
    else if (key === "ctrl-c") review.quit();
    return;
  }
  if (isTooSmall(review) && key !== "ctrl-c") return;
  review.message = null;
  if (prompt) answer(review, prompt, key);
  else if (key === "ctrl-c") review.quit();
  else if (review.filtering) filter(review, key);
  else if (review.help) review.help = false;
  else if (key === "?") review.help = true;
  else if (review.opened) onPage(review, ALIASES[key] ?? key);
  else onList(review, ALIASES[key] ?? key);
}

/** Pasted text only ever fills a field: none of it acts as a key. */
export function paste(review: Review, pasted: string): void {
  const text = pasted.replace(/\p{Cc}+/gu, " ");
  if (typeof review.prompt?.text === "string") review.prompt.text += text;
  else if (review.filtering) review.filter += text;
}

function answer(review: Review, prompt: Prompt, key: Key): void {
  if (key === "escape" || key === "ctrl-c") prompt.answer(null);
  else if (prompt.choices) {
    if (Object.hasOwn(prompt.choices, key)) prompt.answer(key);
  } else if (prompt.text === null) {
    if (/^[yn]$/i.test(key)) prompt.answer(/y/i.test(key) ? key : null);
  } else if (key !== "enter") prompt.text = typed(prompt.text, key);
  else if (prompt.text.trim()) prompt.answer(prompt.text.trim());
  else review.say("Say why. The reason is recorded and committed.", "bad");
}

function typed(text: string, key: Key): string {
  if (key === "backspace") return charactersOf(text).slice(0, -1).join("");
  if (key === "ctrl-w") return text.trimEnd().replace(/\S+$/, "");
  if (key === "ctrl-u") return "";
  return [...key].length === 1 ? text + key : text;
}

function filter(review: Review, key: Key): void {
  review.filtering = !["enter", "escape", "up", "down"].includes(key);
  review.filter = key === "escape" ? "" : typed(review.filter, key);
  review.cursor = 0;
}

/** Where a key that moves leads from `place`. */
function moved(review: Review, place: number, key: Key): number {
  const screen = Math.max(1, bodyHeight(review) - 1);
  const steps: Record<Key, number> = { up: -1, down: 1, pageup: -screen, pagedown: screen, home: -1e9, end: 1e9 };
  return Math.max(0, place + (steps[key] ?? 0));
}

function onList(review: Review, key: Key): void {
  const entry = review.entries()[review.cursor];
  const turn = { tab: 1, right: 1, "shift-tab": -1, left: -1 }[key];
  if (turn) review.tab = TABS.at((TABS.indexOf(review.tab) + turn) % TABS.length) ?? review.tab;
  else if (/^\d$/.test(key)) review.tab = TABS[Number(key) - 1] ?? review.tab;
  else if (key === "enter" && entry) void review.act(() => review.open(entry));
  else if (key === "u") void review.act(() => review.reload());
  else if (key === "/") review.filtering = true;
  else if (key === "escape") review.filter = "";
  else if (key === "q") review.quit();
  else if (/^[aretTc]$/.test(key) && entry) review.say("Open it first, with Enter.", "warn");
  else review.cursor = moved(review, review.cursor, key);
}

function onPage(review: Review, key: Key): void {
  const { proposal, entry: { draft } = {} } = review.opened ?? {};
  const action = ON_PROPOSAL.get(key);
  const step = { right: 1, left: -1 }[key];
  const limit = scrollLimit(review);
  const scroll = Math.min(review.scroll, limit);
  const { stops } = review.page();
  if (proposal && action) void review.act(() => action(review, proposal));
  else if (draft && (key === "a" || key === "r")) {
    void review.act(() => settleDraft(review, draft, key === "a" ? "accept" : "discard"));
  } else if (key === "escape" || key === "q") review.opened = null;
  else if (step) {
    const index = review.cursor + step;
    const next = review.entries()[index];
    if (!next) return;
    void review.act(async () => {
      await review.open(next);
      review.cursor = index;
    });
  } else if (key === "tab") review.scroll = scroll < limit ? (stops.find((stop) => stop > scroll) ?? limit) : 0;
  else if (key === "shift-tab") review.scroll = stops.findLast((stop) => stop < scroll) ?? 0;
  else review.scroll = Math.min(limit, moved(review, scroll, key));
}
