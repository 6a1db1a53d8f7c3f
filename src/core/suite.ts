import type { Files } from "../util/files.js";
import type { Finding } from "./finding.js";

export interface ExpectedCall {
  name: string;
  /** A subset of the call's arguments, compared deeply. */
  args?: Record<string, unknown>;
  /** Whether the tool must have refused the call, or must have served it. Absent: either. */
  refused?: boolean;
}

export type CheckBody =
  | { kind: "contains" | "equals"; text: string; ignoreCase?: boolean }
  | { kind: "regex"; source: string; flags: string }
  | { kind: "json-schema"; schema: Record<string, unknown> | boolean }
  /** With neither `equals` nor `set`, the path only has to exist. */
  | { kind: "json"; path: string; equals?: unknown; set?: unknown[] }
  /** With `minScore`, the command prints a score from 0 to 1, and the check holds at that score or more. */
  | { kind: "run"; command: string; minScore?: number }
  | { kind: "file-exists"; path: string }
  | { kind: "file-contains"; path: string; text?: string; regex?: { source: string; flags: string } }
  | { kind: "max-words" | "max-tool-calls"; limit: number }
  /** The calls must occur in this order; others may come between. */
  | { kind: "tool-called"; calls: ExpectedCall[] }
  /** A null name means the suite's own skill. */
  | { kind: "skill-used"; name: string | null }
  /** `path` is relative to the repository, and `hash` covers the module's bytes. */
  | { kind: "module"; path: string; hash: string; options?: unknown }
  | { kind: "judge"; criterion: string }
  /** `cites-version`: the answer names the bound product's version. `finished`: the run reached an end by itself. */
  | { kind: "read-only" | "cites-version" | "finished" };

/** `by` marks a check that a model wrote. No hash covers it, so the owner can drop the mark after reading the check. */
export type Check = CheckBody & { negated: boolean; by?: "model" };

/** The tag of a case that a model wrote. */
export const MODEL_WRITTEN = "model-written";

export type CaseSet = "regression" | "heldout";

export interface Case {
  /** Unique among both sets of one suite. */
  id: string;
  set: CaseSet;
  input: string;
  /** The user's later turns, sent in order. */
  followUps?: string[];
  /** In the workspace from the start, the same in every arm. */
  files: Files;
  /** Put in the workspace only after the agent has finished, for `run` checks. */
  checkFiles: Files;
  tags: string[];
  /** False when the skill should stay out of this case. */
  applies: boolean;
  checks: Check[];
  /** Prose about the right answer, for people, the judge and the improver. It is never matched. */
  note?: string;
  /** A right answer in full, for probing the checks. It is never matched, and the agent never sees it. */
  reference?: string;
  /** Covers the input, follow-ups, files, `applies` and checks; not the id, set, tags or place. */
  hash: string;
  /** Where the case is written, relative to the repository. */
  file: string;
  line: number;
}

/** A suite's own tool. It runs from the repository root, reads its arguments as JSON, and refuses by exiting non-zero. */
export interface CommandTool {
  name: string;
  description: string;
  /** A JSON Schema. */
  parameters: Record<string, unknown>;
  command: string[];
  readOnly: boolean;
}

/** The values of `env` and `headers` are as written, so that a variable's value is in no hash and no record. */
export interface McpServer {
  name: string;
  /** Started from the repository root, and spoken to over standard input and output. Empty where there is a `url`. */
  command: string[];
  env?: Record<string, string>;
  /** A running server that speaks Streamable HTTP. */
  url?: string;
  headers?: Record<string, string>;
}

export interface SuiteSettings {
  /** `contract` is relative to the repository, and `hash` covers its bytes. */
  product?: { name: string; version: string; contract: string; hash: string };
  tools: CommandTool[];
  mcp: McpServer[];
  /** Which of the agent's own tools are offered. */
  builtinTools: ("files" | "shell")[];
  network: boolean;
  /** Whether judgments decide a trial's outcome. */
  judgeGates: boolean;
}

export interface Suite {
  skill: string;
  settings: SuiteSettings;
  /** Both sets, in a fixed order: regression first, then by file and line. */
  cases: Case[];
  /** Covers both sets, the settings, fixtures, graders and tools. The product's contract is bound apart. */
  hash: string;
  findings: Finding[];
}

export const DEFAULT_SETTINGS: SuiteSettings = {
  tools: [],
  mcp: [],
  builtinTools: ["files", "shell"],
  network: false,
  judgeGates: false,
};

export function emptySuite({ name }: { name: string }): Suite {
  return { skill: name, settings: DEFAULT_SETTINGS, cases: [], hash: "", findings: [] };
}
