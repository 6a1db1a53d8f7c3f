import { stripVTControlCharacters } from "node:util";
import { render } from "ink-testing-library";
import { expect, onTestFinished, vi } from "vitest";
import { App } from "../../src/tui/review/app.js";
import { Review } from "../../src/tui/review/review.js";
import { world } from "../support/world.js";

export const SKILL = "skills/colours/SKILL.md";
export const KEYS = { enter: "\r", escape: "\x1b", tab: "\t", right: "\x1b[C", backspace: "\x7f" };

export const textOf = (lines) => lines.map((line) => line.map(({ text }) => text).join("")).join("\n");

/** Waits until `read` gives text that matches, and gives that text. */
export function until(read, wanted) {
  const check = () => {
    const text = read();
    expect(text).toMatch(wanted);
    return text;
  };
  return vi.waitFor(check, { timeout: 90_000, interval: 25 });
}

/** A repository in which the loop has run once. */
export async function improved(options) {
  const repo = await world(options);
  const { candidates } = await repo.api.improve({ skill: "colours" });
  return Object.assign(repo, { candidates, id: candidates.at(-1).id });
}

/** The review's component over a real repository. Ink's test screen is 100 columns wide. */
export async function mount(repo, { flags = {}, runEditor = () => {}, columns = 80, rows = 24 } = {}) {
  const { signal } = new AbortController();
  const review = new Review({ directory: repo.root, flags, colour: false, signal, runEditor });
  review.size = { columns, rows };
  await review.reload();
  const ink = render(<App review={review} />);
  onTestFinished(() => ink.unmount());
  await vi.waitFor(() => expect(ink.stdin.listenerCount("readable")).toBe(1));

  const raw = () => ink.lastFrame();
  const screen = () => stripVTControlCharacters(raw());
  /** Sends the keys, and waits until the screen matches and the review takes keys again. */
  const send = (keys, wanted) => {
    ink.stdin.write(keys);
    return until(() => (review.work && !review.work.spends ? "" : screen()), wanted);
  };
  return { review, raw, screen, send };
}
