import { z } from "zod";
import type { Call, Result } from "./call.js";
import type { Skill } from "./skill.js";
import type { SuiteSettings } from "./suite.js";

export const ToolCall = z.object({
  name: z.string(),
  args: z.unknown(),
  result: z.string(),
  /** The tool turned the call down, or failed. */
  refused: z.boolean(),
  /** Null where the tool does not say. */
  readOnly: z.boolean().nullable(),
});
export type ToolCall = z.infer<typeof ToolCall>;

export const Step = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text: z.string() }),
  z.object({ type: z.literal("skill"), name: z.string() }),
  ToolCall.extend({ type: z.literal("tool") }),
]);
export type Step = z.infer<typeof Step>;

/** What an agent did in one trial. It holds no times, ids or temporary paths, so equal runs are stored once. */
export const Transcript = z.object({
  input: z.string(),
  /** Everything before the answer. Loading a skill is a `skill` step, not a tool call. */
  steps: z.array(Step),
  /** The final answer: the only text that checks on the output read. */
  output: z.string(),
  /** `limit`: the agent ran out of turns or tokens, which is a failure and not an error. */
  end: z.enum(["finished", "limit", "refusal"]),
  /** The skills whose bodies the agent saw. Null where the agent does not report it. */
  loaded: z.array(z.string()).nullable(),
  /** Whether loading was the agent's own choice. */
  chose: z.boolean(),
  /** False where the agent does not report its tool calls. */
  toolsReported: z.boolean(),
});
export type Transcript = z.infer<typeof Transcript>;

export interface CommandResult {
  /** Null when the command was ended. */
  exitCode: number | null;
  /** Standard output and error together, cut to a bounded size. */
  output: string;
}

/** One trial's own folder. It is made on first use, because most trials never touch a disk. */
export interface Workspace {
  /** The folder, holding the case's files. */
  path(): string;
  /** Writes the skills where commands can read them, and gives each one's folder by name. */
  install(skills: Skill[]): Record<string, string>;
  /** The paths that were added, changed or removed since the start. */
  changed(): string[];
  /** Runs a shell command in the folder, in the sandbox if there is one. The signal ends its whole process tree. */
  run(command: string, signal: AbortSignal): Promise<CommandResult>;
  remove(): void;
}

export interface AgentTask {
  input: string;
  /** The user's later turns. Each is sent when the agent has answered the one before. */
  followUps?: string[];
  /** The skills of this arm, and no others. */
  skills: Skill[];
  settings: SuiteSettings;
  workspace: Workspace;
}

export interface Agent {
  /** Usage and the model that answered go to the call's meter. */
  run(task: AgentTask, call: Call): Promise<Result<Transcript>>;
  /** How many trials can make progress at once, where that is limited. */
  readonly parallel?: number;
  close(): Promise<void>;
}
