import type { z } from "zod";
import type { Operation } from "../ops/operation.js";
import { perform } from "../ops/perform.js";
import type { Project } from "../project/project.js";

export interface ToolContext {
  project: Project;
  signal: AbortSignal;
}

export interface Tool<Input extends z.ZodObject = z.ZodObject, Output extends z.ZodObject = z.ZodObject> {
  description: string;
  /** Whether it calls a model and writes records. */
  spends: boolean;
  input: Input;
  /** The allow-list: the answer is parsed by this schema, which drops every field that it does not name. */
  output: Output;
  run(input: z.output<Input>, context: ToolContext): Promise<z.input<Output>>;
}

export function defineTool<Input extends z.ZodObject, Output extends z.ZodObject>(tool: Tool<Input, Output>): Tool {
  return tool;
}

/** Runs an operation for a tool. Its events name held-out cases and count their trials, so nobody hears them. */
export async function call<Input extends z.ZodObject, Output extends z.ZodType>(
  operation: Operation<Input, Output>,
  input: z.input<Input>,
  { project, signal }: ToolContext,
): Promise<z.output<Output>> {
  const { output } = await perform(operation, input, {
    directory: project.root,
    emit: () => {},
    signal,
    byAgent: true,
  });
  return output as z.output<Output>;
}
