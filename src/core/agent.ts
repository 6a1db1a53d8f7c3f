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

/** Text between two steps. `after` is how many steps came before it. */
const Aside = z.object({ after: z.number().int().min(0), text: z.string() });

export const WrittenFile = z.object({
  /** Relative to the workspace. */
  path: z.string(),
  change: z.enum(["added", "changed", "removed"]),
  bytes: z.number(),
  /** What it holds at the end. Null where it is removed, is not text, or is too large to read. */
  text: z.string().nullable(),
  /** The middle of `text` is missing. */
  cut: z.boolean().optional(),
});
export type WrittenFile = z.infer<typeof WrittenFile>;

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
  /** The user's later turns that were sent. The answer to the turn before each is the `text` step before it. */
  followUps: z.array(Aside).optional(),
  /** The model's thinking, for people to read. It is never graded. */
  thinking: z.array(Aside).optional(),
  /** What the agent left in its workspace, before any check ran. Absent where that was not recorded. */
  files: z.array(WrittenFile).optional(),
  /** How many more files it touched than `files` lists. */
  moreFiles: z.number().optional(),
});
export type Transcript = z.infer<typeof Transcript>;

export type Moment = Step | { type: "user"; text: string } | { type: "thinking"; text: string };

/** All that lies between the first input and the final answer, in order. */
export function timeline({ steps, followUps = [], thinking = [] }: Transcript): Moment[] {
  const placed = [
    ...followUps.map(({ after, text }) => ({ after, moment: { type: "user" as const, text } })),
    ...thinking.map(({ after, text }) => ({ after, moment: { type: "thinking" as const, text } })),
    ...steps.map((moment, after) => ({ after, moment })),
  ];
  return placed.sort((a, b) => a.after - b.after).map(({ moment }) => moment);
}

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
