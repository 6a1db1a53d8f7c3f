import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { folder } from "../support/builders.js";
import { bin, start } from "../support/repo.js";
import { COLOURS, FIX, obey, skillFiles, world } from "../support/world.js";
import { improved, SKILL, until } from "./support.js";

/** Runs the command in a tmux server of its own, at 80 by 24. The pane stays, and shows the exit code. */
function terminal(repo, args, env = {}) {
  const socket = join(folder(), "s");
  const { NO_COLOR, VISUAL, TMUX, ...inherited } = process.env;
  const options = { encoding: "utf8", env: { ...inherited, LC_ALL: "C.UTF-8", ...env } };
  const tmux = (...more) => execFileSync("tmux", ["-u", "-S", socket, "-f", "/dev/null", ...more], options);
  const script = 'trap : INT; echo earlier; "$@"; echo "exit $?"; read line';
  tmux(
    "new",
    "-d",
    "-x",
    "80",
    "-y",
    "24",
    "-c",
    repo.root,
    "sh",
    "-c",
    script,
    "sh",
    process.execPath,
    bin(),
    ...args,
  );
  onTestFinished(() => void tmux("kill-server"));
  const see = (wanted) => until(() => tmux("capture-pane", "-p"), wanted);
  return {
    tmux,
    see,
    send(keys, wanted) {
      tmux("send-keys", ...keys);
      return see(wanted);
    },
    styled: () => tmux("capture-pane", "-p", "-e"),
    modes: () => tmux("display", "-p", "cursor #{cursor_flag}, wrap #{wrap_flag}, alternate #{alternate_on}").trim(),
  };
}

const RESTORED = "cursor 1, wrap 1, alternate 0";

describe.skipIf(spawnSync("tmux", ["-V"]).status !== 0)("in tmux", () => {
  test("an owner reads, resizes, edits and adopts, and gets the terminal back", async () => {
    const repo = await improved();
    const editor = join(
      folder({ "my editor.sh": 'printf "Add: "; read text; echo "$text" >> "$1"\n' }),
      "my editor.sh",
    );
    const { tmux, see, send, styled, modes } = terminal(repo, ["review"], { EDITOR: `sh "${editor}"` });
    await see("[Queue 1]");
    expect((await send(["Enter"], "a adopt")).split("\n")[23]).toContain("a adopt");
    expect(styled()).toContain("\x1b[7m");

    tmux("resize-window", "-x", "150", "-y", "45");
    await see(/│ ─ Statistics.*answer │ green +│ answer │ blue.*a adopt/s);
    tmux("resize-window", "-x", "40", "-y", "10");
    await see("The review needs");
    tmux("resize-window", "-x", "80", "-y", "24");
    await see(/^(.*\n){23}a adopt/);

    await send(["e"], "Add:");
    expect(modes()).toBe(RESTORED);
    await send(["Smile.", "Enter"], "y yes");
    await send(["y"], /\+ Smile\..*Your edit is \w+: ready to adopt/s);
    await send(["a"], "Reason:");
    await send(["Friendlier", "Enter"], /\[Queue 1\].*stale.*Adopted/s);
    expect(await send(["q"], "exit 0")).toMatch(/^earlier\nAdd: Smile.\nAdopted \w+ for colours/);
    expect(modes()).toBe(RESTORED);
    expect(repo.git("show", `HEAD:${SKILL}`)).toMatch(/sky say blue.*Smile/s);
  });

  test("with NO_COLOR nothing is styled, and a model's escapes do not reach the terminal", async () => {
    const repo = await improved({ proposals: [{ ...FIX, why: "\x1b]2;owned\x07\x1b[31m赤" }] });
    const { tmux, see, send, styled } = terminal(repo, ["review"], { NO_COLOR: "1", EDITOR: "no-such-editor" });
    await see("[Queue 1]");
    expect(await send(["Enter"], "a adopt")).toMatch(/{\+blue\+}.*\\x1b]2;owned\\x07\\x1b\[31m赤/s);
    expect(styled()).not.toContain("\x1b");
    expect(tmux("display", "-p", "#{pane_title}")).not.toContain("owned");
    await send(["e"], "could not be started");
    expect(await send(["C-c"], "exit 0")).not.toContain("kept");
  });

  test("the live view shows skills side by side, and Ctrl-C stops the run and restores the cursor", async () => {
    const files = { ...COLOURS, ...skillFiles("sounds", { cat: "meow" }, { cat: "meow" }) };
    const repo = await world({
      files,
      answer: (request) => (request.input.includes("cat") ? { hang: true } : obey(request)),
    });
    const { see, send, modes } = terminal(repo, ["eval", "--arms", "alone"]);
    await see(/colours +█+ 15\/15 +done +6 failed\nsounds +░+ 0\/3 +measuring\n.*spent 15 trials/);
    expect(modes()).toContain("cursor 0");
    expect(await send(["C-c"], "exit 3")).not.toContain("░");
    expect(modes()).toBe(RESTORED);
  });

  test("the live view leaves proposals and verdicts above the result", async () => {
    const { see, tmux } = terminal(await world(), ["improve", "colours"]);
    await see("exit 0");
    expect(tmux("capture-pane", "-p", "-S", "-")).toMatch(
      /^earlier\ncolours: attempt 1: .*\ncolours: \w+ improved\. [^█░]*a change is queued/,
    );
  });
});

test("a pipe gets plain lines, each phase once for a candidate, and Ink is not loaded", async () => {
  const repo = await world();
  const { code, stderr } = await start(["improve", "colours"], { cwd: repo.root, env: { NODE_DEBUG: "esm" } }).done;
  const lines = stderr.split("\n").filter((line) => line.startsWith("colours: "));
  expect(code).toBe(0);
  expect(lines).toEqual(expect.arrayContaining(["colours: measuring, 5 trials", "colours: proving the gain"]));
  expect(lines).toEqual([...new Set(lines)]);
  expect(stderr).toContain("cli/bundle/openai-");
  expect(stderr).not.toMatch(/node_modules\/(ink|react)\//);
});
