import { spawnSync } from "node:child_process";
import { render } from "ink";
import { RatchetError } from "../../util/errors.js";
import { hasColour } from "../environment.js";
import { App } from "./app.js";
import { Review, type ReviewOptions } from "./review.js";
import { Screen } from "./screen.js";

/** Holds the terminal until the owner quits. Gives the lines to print afterwards. */
export async function openReview(options: Pick<ReviewOptions, "directory" | "flags" | "signal">): Promise<string[]> {
  const { stdin, stdout } = process;
  const screen = new Screen(stdout);
  const review = new Review({
    ...options,
    colour: hasColour(stdout),
    runEditor(files) {
      screen.leave();
      stdin.setRawMode(false);
      try {
        runEditor(files);
      } finally {
        stdin.setRawMode(true);
        screen.enter();
      }
    },
  });
  const resize = (): void => {
    review.size = { columns: screen.columns, rows: screen.rows };
    review.changed();
    screen.repaint();
  };

  // Read before the screen is taken, so that a bad config is an ordinary error.
  await review.reload();
  if (options.signal.aborted) return [];
  resize();
  stdout.on("resize", resize);
  process.on("exit", screen.leave);
  screen.enter();
  // `debug` makes Ink write whole frames, with no cursor movements of its own.
  const ink = render(<App review={review} />, {
    stdout: screen as unknown as NodeJS.WriteStream,
    debug: true,
    exitOnCtrlC: false,
    patchConsole: false,
  });
  try {
    await Promise.race([review.ended, ink.waitUntilExit()]);
  } finally {
    stdout.off("resize", resize);
    screen.leave();
    ink.unmount();
  }
  return [...review.epilogue.values()];
}

/** The shell reads the editor's name, as git has it, so it may hold flags. The files' names are never read as code. */
function runEditor(files: string[]): void {
  const windows = process.platform === "win32";
  const editor = process.env.VISUAL || process.env.EDITOR || (windows ? "notepad" : "vi");
  // It blocks, so that we cannot take keys that are meant for the editor.
  const { status, error } = windows
    ? spawnSync([editor, ...files.map((file) => `"${file}"`)].join(" "), { stdio: "inherit", shell: true })
    : spawnSync("sh", ["-c", `${editor} "$@"`, "sh", ...files], { stdio: "inherit" });
  if (status === 0) return;
  const missing = error !== undefined || status === 127;
  throw new RatchetError(
    "input",
    `The editor \`${editor}\` ${missing ? "could not be started" : "ended with an error"}.`,
    {
      fix: missing ? "Set $VISUAL or $EDITOR." : "Nothing was gated.",
    },
  );
}
