import type { AgentTask, ToolCall } from "../../core/agent.js";
import type { Fault, Result, Usage } from "../../core/call.js";
import type { Skill } from "../../core/skill.js";
import type { Destination } from "../../model/api.js";
import type { Tool } from "../tool.js";
import type { Bridge } from "./bridge.js";

/** The name under which a CLI is given our MCP server. */
export const MCP_SERVER = "suite";

/** What a CLI is given for one trial. */
export interface Trial extends AgentTask {
  /** The program and the owner's own arguments. */
  program: string[];
  /** An empty folder beside the workspace, which commands cannot see. */
  home: string;
  /** An environment with that home, and with no keys. */
  env: Record<string, string | undefined>;
  /** The skills that the CLI is to find by itself. */
  offered: Skill[];
  /** For the system prompt: the bodies of inline skills. */
  instructions: string;
  files: boolean;
  shell: boolean;
  maxTurns: number;
  bridge: Bridge;
  /** Where the CLI is to send its model calls. */
  modelUrl: string;
  signal: AbortSignal;
}

export interface Launch {
  /** `resumes`: for a later turn of the user's, in the session that the first began. */
  args(resumes: boolean): string[];
  env: Record<string, string | undefined>;
  /** Served over MCP beside the suite's own. */
  tools: Tool[];
  /** Asked each time that the CLI has ended: whether something happened that voids the trial. */
  audit?(account: Account): Fault | null;
}

export type Action = { type: "text"; text: string } | ({ type: "tool"; mcp: boolean } & ToolCall);

/** What a CLI's output says that it did. */
export interface Account {
  actions: Action[];
  /** Null where the output stops before it says. */
  end: "finished" | "limit" | "failed" | null;
  /** The final answer, or for `failed` the reason. */
  output: string;
  usage?: Usage;
  /** For the whole session so far. */
  usd?: number;
}

/** All that differs between one agent CLI and another. */
export interface Cli {
  name: string;
  program: string;
  /** The npm package that installs it. */
  package: string;
  /** Where it looks for skills, from its home. */
  skillsFolder: string;
  /** Whether it fills in the placeholders for a skill's folders. */
  fillsFolders?: boolean;
  /** Whether the usage that it reports is that of the whole session so far. */
  sumsUsage?: boolean;
  destination: Destination;
  parallel?: number;
  /** Whether the prompt names the skill in the way that makes the CLI load it, with no event. */
  calls(input: string, skill: Skill): boolean;
  prepare(trial: Trial): Promise<Result<Launch>>;
  /** `request` is the last that it sent to its model, for what its output leaves out; `earlier` is that of the turn before. */
  read(stdout: string, request: string, earlier: string): Account;
}
