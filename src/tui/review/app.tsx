import { type Key as Pressed, useInput } from "ink";
import { type ReactElement, useCallback, useRef, useSyncExternalStore } from "react";
import { Lines } from "../lines.js";
import { frameOf } from "./frame.js";
import { type Key, paste, press } from "./keys.js";
import type { Review } from "./review.js";

const NAMED: [keyof Pressed, Key][] = [
  ["upArrow", "up"],
  ["downArrow", "down"],
  ["leftArrow", "left"],
  ["rightArrow", "right"],
  ["pageUp", "pageup"],
  ["pageDown", "pagedown"],
  ["home", "home"],
  ["end", "end"],
  ["escape", "escape"],
  ["backspace", "backspace"],
  // Ink takes the byte that most terminals send for Backspace to be Delete.
  ["delete", "backspace"],
];

const CONTROLS: Record<string, Key> = {
  "\r": "enter",
  "\n": "enter",
  "\t": "tab",
  "\b": "backspace",
  "\x7f": "backspace",
  "\x03": "ctrl-c",
  "\x15": "ctrl-u",
  "\x17": "ctrl-w",
};

/** Keys that are typed quickly, or over a slow link, arrive as one text. */
function keysOf(input: string, pressed: Pressed): Key[] {
  const name = NAMED.find(([flag]) => pressed[flag])?.[1];
  if (name) return [name];
  if (pressed.tab) return [pressed.shift ? "shift-tab" : "tab"];
  if (pressed.ctrl) return [`ctrl-${input}`];
  if (pressed.meta || /^\[[\d;]*[~A-Z]$/.test(input)) return [];
  return [...input].flatMap((character) => CONTROLS[character] ?? (/\p{Cc}/u.test(character) ? [] : character));
}

export function App({ review }: { review: Review }): ReactElement {
  useSyncExternalStore(review.subscribe, review.version);
  const pasting = useRef(false);
  const onInput = useCallback(
    (input: string, pressed: Pressed) => {
      if (input === "[200~" || input === "[201~") pasting.current = input === "[200~";
      else if (pasting.current) paste(review, input);
      else for (const key of keysOf(input, pressed)) press(review, key);
      review.changed();
    },
    [review],
  );
  useInput(onInput);
  return <Lines lines={frameOf(review)} colour={review.options.colour} />;
}
