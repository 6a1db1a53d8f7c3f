import { ok, type Result } from "../core/call.js";
import type { ToolDefinition } from "../core/model.js";

export interface ToolAnswer {
  text: string;
  refused: boolean;
  /** The skills whose instructions this answer shows. */
  loads?: string[];
}

export interface Tool extends ToolDefinition {
  readOnly: boolean | null;
  /** A refusal is an answer. A fault means that the trial cannot go on. */
  run(args: Record<string, unknown>, signal: AbortSignal): Promise<Result<ToolAnswer>>;
}

export const served = (text: string, loads?: string[]): Result<ToolAnswer> => ok({ text, refused: false, loads });
export const refused = (text: string): Result<ToolAnswer> => ok({ text, refused: true });

/** Stops the trials of one suite, and no others. */
export function suiteFault(message: string): Result<never> {
  return { ok: false, fault: { kind: "fatal", message, ofSuite: true } };
}

interface TextTool<Key extends string> {
  name: string;
  description: string;
  /** Each argument's description. */
  takes: Record<Key, string>;
  /** The same, for arguments that may be left out. */
  mayTake?: Record<string, string>;
  readOnly: boolean | null;
  run(
    args: Record<Key, string> & Record<string, unknown>,
    signal: AbortSignal,
  ): Result<ToolAnswer> | Promise<Result<ToolAnswer>>;
}

/** A tool whose arguments are all strings. */
export function textTool<Key extends string>({
  name,
  description,
  takes,
  mayTake,
  readOnly,
  run,
}: TextTool<Key>): Tool {
  const required = Object.keys(takes) as Key[];
  const properties = Object.fromEntries(
    Object.entries({ ...takes, ...mayTake }).map(([key, description]) => [key, { type: "string", description }]),
  );
  return {
    name,
    description,
    parameters: { type: "object", properties, required, additionalProperties: false },
    readOnly,
    async run(args, signal) {
      const missing = required.find((key) => typeof args[key] !== "string");
      return missing ? refused(`${name} needs "${missing}", as a string.`) : run(args as Record<Key, string>, signal);
    },
  };
}
