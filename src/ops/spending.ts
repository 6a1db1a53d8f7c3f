import { z } from "zod";
import { Spent } from "../core/events.js";
import { Stop } from "../core/record.js";
import { openProject, type Project } from "../project/project.js";
import type { Estimate } from "../run/estimate.js";
import type { Run, RunOptions } from "../run/run.js";
import { withRun } from "../run/with-run.js";
import { runOptions } from "./inputs.js";
import { type Context, defineOperation, type ExitCode } from "./operation.js";

/** What every command that calls a model adds to its output. */
export const Spending = z.object({ spent: Spent, stopped: Stop.nullable() });
export type Spending = z.infer<typeof Spending>;

/** Does `work` in a run of its own. What is not `complete` can go on with `--resume`. */
export function spend<T>(
  project: Project,
  options: RunOptions,
  work: (run: Run) => Promise<T>,
  complete: (result: T) => boolean,
): Promise<T & Spending> {
  const counted = async (run: Run) => ({ ...(await work(run)), spent: run.spent(), stopped: run.stopped });
  return withRun(project, options, counted, (result) => ({ complete: complete(result) }));
}

/** What a command has read and checked before it spends. A dry run and a real one start from the same plan. */
interface Plan<Result> extends Pick<RunOptions, "about"> {
  estimate(): Estimate | Promise<Estimate>;
  work(run: Run): Promise<Result>;
}

interface Definition<Input extends z.ZodObject, Output extends z.ZodObject> {
  input: Input;
  positional: string[];
  output: Output;
  plan(project: Project, asked: z.output<Input>, context: Context): Promise<Plan<z.output<Output>>>;
  complete(result: z.output<Output>): boolean;
  /** By default 0 if it is complete, and 3 if not. */
  exitCode?(output: z.output<Output> & Spending): ExitCode;
}

/** An operation that is one plan, carried out in one run. */
export function defineSpending<Input extends z.ZodObject, Output extends z.ZodObject>(
  command: string,
  { input, positional, output, plan, complete, exitCode }: Definition<Input, Output>,
) {
  return defineOperation({
    input,
    positional,
    output: output.extend(Spending.shape) as z.ZodType as z.ZodType<z.output<Output> & Spending>,
    async run(asked, context) {
      const project = await openProject(context.directory, asked);
      const { about, work } = await plan(project, asked, context);
      return spend(project, runOptions(command, about, asked, context), work, complete);
    },
    async estimate(asked, context) {
      return (await plan(await openProject(context.directory, asked), asked, context)).estimate();
    },
    exitCode: exitCode ?? ((result) => (complete(result) ? 0 : 3)),
  });
}
