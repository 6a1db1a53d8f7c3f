import { existsSync, readdirSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type { AgentSettings } from "../../core/config.js";
import { isInside } from "../../util/files.js";
import { SKILLS_FOLDER } from "../../workspace/skill-folders.js";
import { viewOf } from "../../workspace/view.js";
import type { CliContext } from "./agent.js";
import { MCP_SERVER, type Trial } from "./cli.js";

export const OWN_SKILLS = join(".agents", "skills");
export const PROFILE = "trial";
export const KEY_VARIABLE = "RATCHET_RELAY_KEY";

const SWITCHED_OFF = [
  ...["plugins", "apps", "hooks", "memories", "goals", "image_generation", "sleep_tool", "shell_snapshot"],
  ...["skill_mcp_dependency_install", "unbounded_connection_retries"],
];
/** What Codex's `:minimal` shows of the system, as far as a repository or a home might lie within it. */
const SYSTEM = ["/usr", "/etc", "/opt", "/nix/store"];

export interface CodexSetup {
  /** Codex's own executable, which its sandbox runs. Null where no sandbox is used. */
  executable: string | null;
  instructions: string;
  hasTools: boolean;
}

/** The text of config.toml for one trial. */
export function codexConfig(trial: Trial, settings: AgentSettings, context: CliContext, setup: CodexSetup): string {
  const unconfined = trial.shell && context.sandbox.kind === "none";
  const scratch = join(trial.home, "scratch");
  const config = {
    model: settings.model,
    model_reasoning_effort: settings.effort,
    model_provider: "relay",
    model_providers: {
      relay: {
        name: "relay",
        base_url: trial.modelUrl,
        wire_api: "responses",
        ...(settings.login ? { requires_openai_auth: true } : { env_key: KEY_VARIABLE }),
        request_max_retries: 2,
        stream_max_retries: 1,
      },
    },
    cli_auth_credentials_store: "file",
    developer_instructions: setup.instructions || undefined,
    // Nothing in the workspace or above it is read as instructions, and nothing above it as skills.
    project_doc_max_bytes: 0,
    project_root_markers: [],
    check_for_update_on_startup: false,
    web_search: "disabled",
    analytics: { enabled: false },
    feedback: { enabled: false },
    agents: { enabled: false },
    skills: { bundled: { enabled: false } },
    features: {
      ...Object.fromEntries(SWITCHED_OFF.map((name) => [name, false])),
      shell_tool: trial.shell,
      view_image: trial.shell && trial.files,
      // The tested release's default, stated so that it cannot change under a verdict.
      omit_skill_descriptions: true,
    },
    mcp_servers: setup.hasTools
      ? {
          [MCP_SERVER]: {
            url: trial.bridge.url("mcp"),
            required: true,
            default_tools_approval_mode: "approve",
            tool_timeout_sec: settings.timeout,
          },
        }
      : undefined,
    approval_policy: "never",
    allow_login_shell: false,
    shell_environment_policy: { inherit: "core", set: { HOME: scratch, TMPDIR: scratch } },
    default_permissions: unconfined ? ":danger-full-access" : PROFILE,
    permissions: {
      [PROFILE]: {
        filesystem: filesystemOf(trial, context.root, scratch, setup.executable),
        network: { enabled: trial.settings.network },
      },
    },
  };
  return `${pairsOf(config).join("\n")}\n`;
}

function filesystemOf(trial: Trial, root: string, scratch: string, executable: string | null) {
  const work = trial.workspace.path();
  const view = viewOf(SYSTEM, root);
  const node = realpathSync(process.execPath);
  const tools = executable ? [executable, join(dirname(executable), "..", "codex-path")].filter(existsSync) : [];
  const shown = [
    ...view.filter(({ visible }) => visible).map(({ path }) => path),
    ...[node, ...tools, join(trial.home, OWN_SKILLS), resolve(work, SKILLS_FOLDER)].filter(existsSync),
  ];
  const exposed = view.flatMap(({ path, visible }) =>
    !visible && shown.some((folder) => isInside(folder, path)) ? path : [],
  );
  // One denial inside another stops Codex's sandbox from starting.
  const hidden = exposed.filter((path) => !exposed.some((outer) => outer !== path && isInside(outer, path)));
  return {
    ":minimal": "read",
    ...Object.fromEntries(shown.map((path) => [path, "read"])),
    ...Object.fromEntries(hidden.flatMap((path) => deniedIn(path, shown)).map((path) => [path, "deny"])),
    [work]: trial.shell || trial.files ? "write" : undefined,
    [scratch]: "write",
  };
}

/** Codex cannot reach a program inside a denied folder, so there the denials go around it. */
function deniedIn(path: string, shown: string[]): string[] {
  if (!shown.some((inner) => isInside(path, inner))) return [path];
  if (shown.includes(path) || basename(path) === "node_modules") return [];
  return readdirSync(path, { withFileTypes: true })
    .filter((entry) => !entry.isSymbolicLink())
    .flatMap((entry) => deniedIn(join(path, entry.name), shown));
}

function pairsOf(table: object): string[] {
  return Object.entries(table).flatMap(([key, value]) => (value === undefined ? [] : `${toml(key)} = ${toml(value)}`));
}

/** JSON's strings, numbers and booleans are TOML's too, but for DEL and half a surrogate pair. */
function toml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(toml).join(", ")}]`;
  if (value && typeof value === "object") return `{ ${pairsOf(value).join(", ")} }`;
  if (typeof value !== "string") return String(value);
  return JSON.stringify(value.replace(/\p{Cs}/gu, "\ufffd")).replaceAll("\x7f", "\\u007f");
}
