import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { Agent } from "../../core/agent.js";
import { fault, ok, type Result } from "../../core/call.js";
import type { AgentSettings } from "../../core/config.js";
import { headersOf, keyOf } from "../../model/key.js";
import { RatchetError } from "../../util/errors.js";
import { jsonOrNothing } from "../../util/json.js";
import { oneLine, printable } from "../../util/text.js";
import { runProcess } from "../../workspace/process.js";
import { SKILLS_FOLDER } from "../../workspace/skill-folders.js";
import { skillTools } from "../skill-tools.js";
import type { Tool } from "../tool.js";
import { fileTools } from "../workspace-tools.js";
import { type CliContext, cliAgent } from "./agent.js";
import { type Cli, type Launch, MCP_SERVER, type Trial } from "./cli.js";
import { codexConfig, KEY_VARIABLE, OWN_SKILLS, PROFILE } from "./codex-config.js";
import { readCodexEvents } from "./codex-events.js";
import { hasTools } from "./tools.js";

const API = "https://api.openai.com/v1";
const SUBSCRIPTION_API = "https://chatgpt.com/backend-api/codex";
/** Codex puts links to itself on the PATH of commands, whichever launcher started it. */
const FIND_EXECUTABLE = ["-P", ":read-only", "--", "/bin/sh", "-c", 'readlink "$(command -v apply_patch)"'];

export function codexAgent(settings: AgentSettings, context: CliContext): Agent {
  const login = settings.login ? findLogin() : null;
  const key = login ? null : keyOf(settings);
  /** Set once Codex's sandbox has been seen to work. */
  let executable: string | null = null;

  async function prepare(trial: Trial): Promise<Result<Launch>> {
    const codexHome = join(trial.home, ".codex");
    for (const folder of [codexHome, join(trial.home, "scratch")]) mkdirSync(folder);
    // A link and not a copy, so that a renewed token reaches the user's own file.
    if (login) symlinkSync(login.file, join(codexHome, "auth.json"));
    const env = { ...trial.env, CODEX_HOME: codexHome, [KEY_VARIABLE]: "added-by-the-relay" };

    const tools = trial.shell ? skillTools(trial.offered.length > 0 ? [] : trial.skills, false) : shellStandIns(trial);
    const names = tools.map((tool) => tool.name).join(", ");
    const note =
      trial.shell || !names
        ? ""
        : `There is no shell. The ${MCP_SERVER} MCP server has these tools in its place: ${names}.`;
    const instructions = [note, trial.instructions].filter(Boolean).join("\n\n");
    const configure = (executable: string | null) => {
      const setup = { executable, instructions, hasTools: hasTools(trial, tools) };
      writeFileSync(join(codexHome, "config.toml"), codexConfig(trial, settings, context, setup));
    };

    if (!executable && context.sandbox.kind !== "none") {
      const inSandbox = (args: string[]) =>
        runProcess({
          command: [...trial.program, "sandbox", ...args],
          cwd: trial.workspace.path(),
          env,
          signal: trial.signal,
        });
      configure(null);
      const found = (await inSandbox(FIND_EXECUTABLE)).stdout.trim();
      configure(existsSync(found) ? found : null);
      // Without this, every command would fail, and the skill would take the blame.
      const { exitCode, stderr, startError } = await inSandbox(["-P", PROFILE, "--", "/bin/sh", "-c", ":"]);
      if (exitCode === 0) executable = found;
      else if (trial.shell && !startError) {
        return fault("fatal", `Codex's sandbox does not work here: ${printable(oneLine(stderr, 300))}`);
      }
    }
    configure(executable);
    const args = (resumes: boolean) => [
      ...["exec", ...(resumes ? ["resume", "--last"] : []), "--json", "--strict-config", "--skip-git-repo-check"],
      ...["--ignore-rules", ...(trial.followUps?.length ? [] : ["--ephemeral"]), "-"],
    ];
    return ok({ args, env, tools });
  }

  const url = settings.baseUrl ?? login?.url ?? API;
  const cli: Cli = {
    name: "Codex",
    program: "codex",
    package: "@openai/codex",
    skillsFolder: OWN_SKILLS,
    sumsUsage: true,
    destination: { role: settings, model: settings.model ?? "Codex's model", url, key, headers: headersOf(settings) },
    // Two processes that renew one login at once can void it.
    parallel: login ? 1 : undefined,
    calls: (input, skill) => input.match(/\$[\w-]+/g)?.includes(`$${skill.name}`) ?? false,
    prepare,
    read: readCodexEvents,
  };
  return cliAgent(cli, settings, context);
}

function findLogin(): { file: string; url: string } {
  const file = resolve(process.env.CODEX_HOME || join(homedir(), ".codex"), "auth.json");
  if (!existsSync(file)) {
    throw new RatchetError("input", `Codex is not logged in: there is no ${file}.`, {
      fix: 'Run `codex login`, with `cli_auth_credentials_store = "file"` in its config.toml.',
    });
  }
  const stored = jsonOrNothing(readFileSync(file, "utf8")) as { tokens?: unknown } | undefined;
  return { file, url: stored?.tokens ? SUBSCRIPTION_API : API };
}

/** Codex reads files and skills only through its shell, so without one it is given the built-in agent's tools. */
function shellStandIns({ workspace, skills, offered, files, home }: Trial): Tool[] {
  const tools = [...(files ? fileTools(workspace, skills) : []), ...skillTools(skills, offered.length > 0)];
  // Its list of skills gives their paths in its own home.
  const ours = (path: unknown) =>
    typeof path === "string" ? path.replace(join(home, OWN_SKILLS), SKILLS_FOLDER) : path;
  return tools.map((tool) => ({
    ...tool,
    run: (args, signal) => tool.run({ ...args, path: ours(args.path) }, signal),
  }));
}
