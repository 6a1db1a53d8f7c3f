import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import type { Fault } from "../../core/call.js";
import { messageOf } from "../../util/errors.js";
import { SKILLS_FOLDER } from "../../workspace/skill-folders.js";
import { whenClosed } from "./bridge.js";
import type { Account, Trial } from "./cli.js";

/** Sends its argument to the bridge, prints the output and exits as the command did. */
const CLIENT = `const [, , url, command] = process.argv;
require("node:http").request(url, { method: "POST" }, (reply) => {
  process.exitCode = Number(reply.headers["exit-code"] ?? 1);
  reply.pipe(process.stdout);
}).end(command);
`;
/** Claude Code ends each command by noting its folder, in a file that the sandbox cannot reach. */
const NOTES_FOLDER = /pwd -P >\| (\S+|'[^']+')$/;
const FOLDER_MARK = "\n[ratchet:folder]";

/**
 * Makes the commands of Claude Code's own Bash tool run in our sandbox. Gives the program for
 * CLAUDE_CODE_SHELL_PREFIX, and a check that the CLI really went through it.
 */
export function routeShell({ bridge, workspace, home }: Trial, skillsFolder: string) {
  let folder = ".";
  let commands = 0;
  let broken: Fault | null = null;

  const url = bridge.serve("shell", async (request, response) => {
    const closed = whenClosed(response);
    const command = (await text(request))
      .replaceAll(skillsFolder, resolve(workspace.path(), SKILLS_FOLDER))
      .replace(NOTES_FOLDER, () => `printf %s ${quoted(FOLDER_MARK)} && pwd -P`);
    commands++;
    try {
      const { exitCode, output } = await workspace.run(`cd ${quoted(folder)} 2>/dev/null; ${command}`, closed);
      const mark = output.lastIndexOf(FOLDER_MARK);
      if (mark >= 0) folder = output.slice(mark + FOLDER_MARK.length).trim();
      response.writeHead(200, { "exit-code": exitCode ?? 137 }).end(mark < 0 ? output : output.slice(0, mark));
    } catch (error) {
      broken = { kind: "outage", message: `The shell could not start: ${messageOf(error)}` };
      response.end();
    }
  });

  const [client, prefix] = [join(home, "shell.cjs"), join(home, "shell")];
  writeFileSync(client, CLIENT);
  writeFileSync(prefix, `#!/bin/sh\nexec ${[process.execPath, client, url].map(quoted).join(" ")} "$1"\n`, {
    mode: 0o700,
  });

  function audit({ actions }: Account): Fault | null {
    const served = actions.filter(
      (action) => action.type === "tool" && action.name === "Bash" && !action.mcp && !action.refused,
    );
    const routed = commands;
    commands = 0;
    if (served.length <= routed) return broken;
    return {
      kind: "fatal",
      message:
        "This release of Claude Code ran a command outside the sandbox. Use a tested release, or leave `shell` out of the suite's `builtinTools`.",
    };
  }
  return { prefix, audit };
}

function quoted(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}
