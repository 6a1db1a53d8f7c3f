import { z } from "zod";
import { DEFAULT_LOCAL_MODEL } from "../model/local/default.js";
import { openProject, type Project } from "../project/project.js";
import { DEMO_SKILL, demoRepository, shippedRecording } from "../setup/demo.js";
import { replaying } from "../setup/recording.js";
import { agentSettings, type ModelOpener } from "../trial/roles.js";
import { RatchetError } from "../util/errors.js";
import { Digest } from "./digest.js";
import { type Context, defineOperation } from "./operation.js";
import { runSweep, sweepExitCode } from "./sweep.js";

/** The seed is fixed, so that a replay asks for its trials in the order in which they were recorded. */
export function sweepDemo(project: Project, { emit, signal }: Context, openModel?: ModelOpener): Promise<Digest> {
  return runSweep(project, [], { command: "sweep", about: [], seed: "demo", emit, signal, openModel });
}

/** Whether the local model can be had. If not, the user is told why. */
async function modelRuns({ root, config }: Project, { emit, signal }: Context): Promise<boolean> {
  const { prepareLocalModel } = await import("../model/local/model.js");
  const ready = await prepareLocalModel(agentSettings(config), { root, emit }, signal);
  if (signal.aborted) throw new RatchetError("incomplete", "The demo was interrupted.");
  if (!ready.ok)
    emit({ type: "note", level: "warning", message: `The local model cannot be used. ${ready.fault.message}` });
  return ready.ok;
}

export const operation = defineOperation({
  input: z.strictObject({
    replay: z.boolean().default(false).describe("Replay a real model's recorded replies, and download nothing"),
  }),
  output: Digest.extend({ directory: z.string(), model: z.string(), replayed: z.boolean() }),
  async run({ replay }, context) {
    const say = (message: string): void => context.emit({ type: "note", level: "info", message });
    const directory = await demoRepository();
    const project = await openProject(directory);
    const model = agentSettings(project.config).model ?? DEFAULT_LOCAL_MODEL;
    say(`The example skill ${DEMO_SKILL} is in a scratch repository, ${directory}.`);
    const replayed = replay || !(await modelRuns(project, context));
    say(
      replayed
        ? `This is a replay of a recorded run of ${model}. The graders, the gate, git and the ledger are real.`
        : `${model} runs on this machine, as the agent and as the improver. This takes a few minutes.`,
    );
    const digest = await sweepDemo(project, context, replayed ? replaying(shippedRecording()) : undefined);
    return { ...digest, directory, model, replayed };
  },
  exitCode: sweepExitCode,
});
