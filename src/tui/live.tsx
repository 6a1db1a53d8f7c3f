import { render, Static, Text } from "ink";
import type { ReactElement } from "react";
import type { Emit } from "../core/events.js";
import { Activity, keptLines } from "./activity.js";
import { hasColour } from "./environment.js";
import { Lines } from "./lines.js";

const FRAME_MS = 125;
const MOST_ROWS = 12;

/** Draws on a timer, whatever the rate of events. It never reads the keyboard, so Ctrl-C stays a signal. */
export function openLive(stream: NodeJS.WriteStream): { emit: Emit; close(): void } {
  const activity = new Activity();
  const colour = hasColour(stream);
  const frame = (running: boolean): ReactElement => {
    const width = (stream.columns || 80) - 1;
    // Ink clears the whole terminal, scrollback and all, for a frame that fills it.
    const height = Math.max(1, Math.min(MOST_ROWS, (stream.rows || 24) - 2));
    return (
      <>
        <Static items={[...activity.kept]}>
          {(event, index) => <Lines key={index} lines={keptLines(event, width)} colour={colour} />}
        </Static>
        {running ? <Lines lines={activity.lines(width, height)} colour={colour} /> : <Text />}
      </>
    );
  };
  const ink = render(frame(true), { stdout: stream, patchConsole: false, exitOnCtrlC: false, maxFps: 0 });
  const timer = setInterval(() => ink.rerender(frame(true)), FRAME_MS).unref();
  return {
    emit: (event) => activity.take(event),
    close() {
      clearInterval(timer);
      ink.rerender(frame(false));
      ink.clear();
      ink.unmount();
    },
  };
}
