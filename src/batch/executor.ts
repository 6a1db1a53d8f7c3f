// Fetches a single-turn trial's one answer through a batch, and only then runs the trial, so no deadline covers the wait.
import { setMaxListeners } from "node:events";
import pLimit from "p-limit";
import { builtinAgent } from "../agent/builtin.js";
import { type Call, NO_USAGE, ok, tokensOf } from "../core/call.js";
import { CONFIG_FILE, type Config } from "../core/config.js";
import type { Model, ModelRequest } from "../core/model.js";
import type { Answer } from "../model/api.js";
import { Batches } from "../model/batch/batches.js";
import { ranOutThinking } from "../model/thinking.js";
import type { Executor } from "../trial/executor.js";
import { STOPPED, unrun } from "../trial/pool.js";
import { agentSettings, type RoleContext, type Roles } from "../trial/roles.js";
import { runTrial, type TrialResult, type TrialSpec } from "../trial/trial.js";
import { RatchetError } from "../util/errors.js";
import { hashOf } from "../util/hash.js";
import { openWorkspace } from "../workspace/workspace.js";
import { Forecast } from "./forecast.js";
import { type Receipt, Receipts } from "./receipts.js";
import { type Reply, Sender } from "./sender.js";

/** The baseline and the guard. Every other phase is a proof, or follows up a doubt a few trials at a time. */
const PHASES = ["measure", "without", "guard"];
/** After a stop, the time for cancelling, and for grading what had finished. */
const GRACE_MS = 30_000;

/** Without `batch`, it only collects what the run had submitted before it was interrupted. */
export async function batchExecutor(
  config: Config,
  roles: Roles,
  { root, run: id, emit, batch }: RoleContext & { run: string; batch: boolean },
  openDirect: () => Promise<Executor>,
): Promise<Executor> {
  const settings = agentSettings(config);
  const receipts = new Receipts(root, id);
  if (!batch && receipts.isEmpty) return openDirect();
  if (settings.provider !== "anthropic" && settings.provider !== "openai") {
    throw new RatchetError("input", `The ${settings.provider} provider has no batch API.`, {
      file: CONFIG_FILE,
      fix: "Leave out --batch, or use anthropic or openai.",
    });
  }
  const batches = await Batches.open(settings, emit);
  const [bench, model] = [await roles.bench(), await roles.model(settings)];
  const direct = await openDirect();
  const [stop, abandon] = [new AbortController(), new AbortController()];
  setMaxListeners(0, stop.signal, abandon.signal);
  const forecast = new Forecast(config, batches.model);
  const sender = new Sender(batches, receipts, forecast, { emit, stop: stop.signal, abandon: abandon.signal });
  const limit = pLimit(config.concurrency);
  const removals: Promise<void>[] = [];
  const comparing = new Set<string>();
  const warned = new Set<string>();
  let grace: NodeJS.Timeout | undefined;

  const agentWith = (complete: Model["complete"]) => builtinAgent({ ...model, complete }, settings, bench);

  function onStop(): void {
    stop.abort();
    grace ??= setTimeout(() => abandon.abort(), GRACE_MS);
  }

  /** The trial's only request, or null if it offers tools. */
  async function requestOf({ case: { input }, skills, settings }: TrialSpec, call: Call): Promise<ModelRequest | null> {
    if (settings.tools.length + settings.mcp.length > 0) return null;
    const asked: ModelRequest[] = [];
    const workspace = openWorkspace({ root, files: {}, sandbox: bench.sandbox, network: false });
    await agentWith(async (request) => {
      asked.push(request);
      return { ok: false, fault: STOPPED };
    }).run({ input, skills, settings, workspace }, call);
    workspace.remove();
    return asked.find((request) => !request.tools) ?? null;
  }

  function use(receipt: Receipt): void {
    if (receipts.used(receipt).wasLast) removals.push(batches.remove(receipt.batch));
  }

  async function replyTo(asks: string, body: object, call: Call): Promise<Reply | null> {
    for (let receipt = receipts.take(asks); receipt; receipt = receipts.take(asks)) {
      const reply = await sender.recover(receipt, call.meter);
      if (reply.result.ok || !reply.receipt) return reply;
      use(receipt);
    }
    return batch ? sender.send(asks, body, call.meter) : null;
  }

  async function finish(spec: TrialSpec, { meter }: Call, answer: Answer): Promise<TrialResult> {
    const { message, thinking, stop: end, usage, model: answered = null } = answer;
    const agentTokens = tokensOf(usage ?? NO_USAGE);
    if (abandon.signal.aborted) return unrun(STOPPED);
    if (end === "paused" || end === "discard") {
      return { ...unrun({ kind: "outage", message: `${model.name} failed while writing its reply.` }), agentTokens };
    }
    // A model may ask for a tool that it was not offered. It is told so, as ever, in a direct call.
    // A reply that went on thinking is asked for again in the same way, where it can be given more room.
    const agent = agentWith(async (request, call) =>
      request.messages.length > 1 || ranOutThinking(answer)
        ? model.complete(request, call)
        : ok({ message, thinking: thinking || undefined, stop: end, usage: NO_USAGE, model: answered ?? model.name }),
    );
    const result = await runTrial({ ...bench, agent }, spec, { signal: abandon.signal, meter });
    return { ...result, agentTokens: result.agentTokens + agentTokens, model: result.model ?? answered };
  }

  async function run(spec: TrialSpec, call: Call, phase: string): Promise<TrialResult> {
    // The gate's pairs of a candidate and no skill share their phase's name with the baseline's `without` arm.
    if (phase === "without" && spec.arm !== "without") comparing.add(spec.skill);
    const request = PHASES.includes(phase) && (await requestOf(spec, call));
    if (request === null && batch && !warned.has(spec.skill)) {
      warned.add(spec.skill);
      const message = `${spec.skill} has trials that offer tools. They run as usual, at the full price.`;
      emit({ type: "note", level: "warning", message });
    }
    if (!request || (phase === "without" && comparing.has(spec.skill))) return direct.run(spec, call, phase);
    if (call.signal.aborted) return unrun(STOPPED);
    call.signal.addEventListener("abort", onStop);

    const body = batches.bodyOf(request);
    const reply = await replyTo(hashOf([phase, spec.skill, spec.case.id, spec.arm, body]), body, call);
    if (!reply) return direct.run(spec, call, phase);
    const { result, receipt } = reply;
    if (!result.ok) {
      if (receipt) use(receipt);
      return unrun(stop.signal.aborted ? STOPPED : result.fault);
    }
    const trial = await limit(() => finish(spec, call, result.value));
    const isCut = "fault" in trial && trial.fault.kind !== "timeout" && trial.fault.kind !== "outage";
    if (receipt && isCut) receipts.counted(receipt);
    else if (receipt) use(receipt);
    return trial;
  }

  return {
    run(spec, { signal, meter }, phase) {
      const charge: typeof meter.charge = (given) => meter.charge(forecast.see(given));
      return run(spec, { signal, meter: { ...meter, charge } }, phase);
    },
    async close() {
      clearTimeout(grace);
      await Promise.all([...removals, direct.close()]);
      receipts.close();
    },
  };
}
