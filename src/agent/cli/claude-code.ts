import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Agent } from "../../core/agent.js";
import { ok } from "../../core/call.js";
import type { AgentSettings } from "../../core/config.js";
import { headersOf, type Key, keyOf } from "../../model/key.js";
import { RatchetError } from "../../util/errors.js";
import { SKILLS_FOLDER } from "../../workspace/skill-folders.js";
import { calledBy } from "../prompt.js";
import { skillTools } from "../skill-tools.js";
import { served, type Tool } from "../tool.js";
import { type CliContext, cliAgent } from "./agent.js";
import { readClaudeEvents } from "./claude-events.js";
import { routeShell } from "./claude-shell.js";
import { type Cli, type Launch, MCP_SERVER, type Trial } from "./cli.js";
import { hasTools } from "./tools.js";

const OWN_SKILLS = join(".claude", "skills");
const LOGIN_VARIABLE = "CLAUDE_CODE_OAUTH_TOKEN";
const FILE_TOOLS = ["Read", "Write", "Edit", "Glob", "Grep"];
const SWITCHED_OFF = [
  ...["NONESSENTIAL_TRAFFIC", "AUTO_MEMORY", "CLAUDE_MDS", "BUNDLED_SKILLS", "GIT_INSTRUCTIONS"],
  "BACKGROUND_TASKS",
].map((name) => `CLAUDE_CODE_DISABLE_${name}`);

/** Answers the CLI's permission prompts, and is hidden from the model. Commands are the sandbox's to confine. */
const PERMIT: Tool = {
  name: "ratchet_permit",
  description: "Answers a permission prompt.",
  parameters: { type: "object" },
  readOnly: true,
  async run({ tool_name, input }) {
    const denial = { behavior: "deny", message: "That is outside what this run may use." };
    return served(JSON.stringify(tool_name === "Bash" ? { behavior: "allow", updatedInput: input } : denial));
  },
};

export function claudeCodeAgent(settings: AgentSettings, context: CliContext): Agent {
  const key = settings.login ? loginToken() : keyOf(settings);
  const url = settings.baseUrl?.replace(/\/v1\/?$/, "") ?? "https://api.anthropic.com";
  const cli: Cli = {
    name: "Claude Code",
    program: "claude",
    package: "@anthropic-ai/claude-code",
    skillsFolder: OWN_SKILLS,
    fillsFolders: true,
    destination: {
      role: settings,
      model: settings.model ?? "Claude Code's model",
      url,
      key,
      headers: headersOf(settings),
    },
    calls: (input, skill) => calledBy(input, [skill]) !== undefined,
    prepare: async (trial) => ok(launchOf(trial, settings, key)),
    read: readClaudeEvents,
  };
  return cliAgent(cli, settings, context);
}

/** The stored login lives with the user's own skills and hooks, so scripts are given a token in its place. */
function loginToken(): Key {
  const value = process.env[LOGIN_VARIABLE]?.trim();
  if (value) return { variable: LOGIN_VARIABLE, value };
  throw new RatchetError("input", `Claude Code's login needs ${LOGIN_VARIABLE}, which is not set.`, {
    fix: "Run `claude setup-token`, and export the token that it prints under that name.",
  });
}

function launchOf(trial: Trial, settings: AgentSettings, key: Key | null): Launch {
  const { home, files, shell, offered, instructions } = trial;
  const router = shell ? routeShell(trial, join(home, OWN_SKILLS)) : null;
  const tools = [...(shell ? [PERMIT] : []), ...(files && offered.length > 0 ? [] : skillTools(trial.skills, false))];
  const native = ["Skill", ...(files ? FILE_TOOLS : []), ...(shell ? ["Bash"] : [])];
  const server = { type: "http", url: trial.bridge.url("mcp"), alwaysLoad: true };
  const session = randomUUID();
  // In files, since any user of the machine can read a program's arguments.
  const inFile = (name: string, text: string) => {
    writeFileSync(join(home, name), text);
    return join(home, name);
  };
  return {
    tools,
    audit: router?.audit,
    args: (resumes) => [
      ...["-p", "--output-format", "stream-json", "--verbose"],
      ...(trial.followUps?.length ? [resumes ? "--resume" : "--session-id", session] : ["--no-session-persistence"]),
      ...["--max-turns", String(trial.maxTurns), "--tools", native.join(",")],
      // The fresh home is the only source, so nothing in the workspace or above it is read as settings or skills.
      ...["--setting-sources", "user", "--settings", inFile("settings.json", JSON.stringify(rulesOf(trial)))],
      ...(hasTools(trial, tools)
        ? ["--mcp-config", inFile("mcp.json", JSON.stringify({ mcpServers: { [MCP_SERVER]: server } }))]
        : []),
      ...["--strict-mcp-config", "--permission-mode", shell ? "default" : "dontAsk"],
      ...(shell ? ["--permission-prompt-tool", `mcp__${MCP_SERVER}__${PERMIT.name}`] : []),
      ...(instructions ? ["--append-system-prompt-file", inFile("instructions.md", instructions)] : []),
      ...(settings.effort ? [`--effort=${settings.effort}`] : []),
      ...(settings.model ? [`--model=${settings.model}`] : []),
    ],
    env: {
      ...trial.env,
      ...Object.fromEntries(SWITCHED_OFF.map((name) => [name, "1"])),
      ...(settings.login ? { [LOGIN_VARIABLE]: key?.value } : { ANTHROPIC_API_KEY: "added-by-the-relay" }),
      ANTHROPIC_BASE_URL: trial.modelUrl,
      CLAUDE_CONFIG_DIR: join(home, ".claude"),
      CLAUDE_CODE_TMPDIR: trial.env.TMPDIR,
      CLAUDE_CODE_SHELL_PREFIX: router?.prefix,
      CLAUDE_CODE_MAX_RETRIES: "2",
      CLAUDE_CODE_MAX_OUTPUT_TOKENS: settings.maxTokens?.toString(),
      MCP_TOOL_TIMEOUT: String(Math.ceil(settings.timeout * 1000)),
      DISABLE_TELEMETRY: "1",
      DISABLE_ERROR_REPORTING: "1",
      DISABLE_AUTOUPDATER: "1",
    },
  };
}

function rulesOf({ workspace, home }: Trial) {
  const skillFolders = [join(home, OWN_SKILLS), resolve(workspace.path(), SKILLS_FOLDER)];
  // A rule's absolute path starts with two slashes.
  const edit = (folder: string) => `Edit(/${folder}/**)`;
  return {
    disableAllHooks: true,
    disableSkillShellExecution: true,
    skillOverrides: { "plugin-authoring": "off" },
    permissions: {
      blockReadsOutsideWorkingDirectories: true,
      additionalDirectories: skillFolders,
      allow: ["Skill", "Bash", edit(workspace.path()), `mcp__${MCP_SERVER}`],
      deny: skillFolders.map(edit),
    },
  };
}
