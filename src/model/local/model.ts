import { existsSync, statSync } from "node:fs";
import { type Call, fault, ok, type Result } from "../../core/call.js";
import type { Role } from "../../core/config.js";
import type { Emit } from "../../core/events.js";
import type { Model, ModelReply, ModelRequest } from "../../core/model.js";
import { messageOf, RatchetError } from "../../util/errors.js";
import { short } from "../../util/hash.js";
import { ranOutMessage, ranOutThinking } from "../thinking.js";
import { chat } from "./chat.js";
import { DEFAULT_LOCAL_MODEL } from "./default.js";
import type { Engine } from "./engine.js";
import { runtimeFolder } from "./runtime.js";
import { inTurn, type Lease, lease } from "./shared.js";
import { sourceOf } from "./source.js";

const DEFAULT_MAX_TOKENS = 512;
const SMALL_BILLIONS = 7;
/** About that many parameters at four bits. */
const SMALL_BYTES = 4e9;

interface Context {
  root: string;
  emit: Emit;
}

/** Nothing is installed, downloaded or loaded before the first call. */
export function localModel(role: Role, context: Context): Model {
  const name = role.model ?? DEFAULT_LOCAL_MODEL;
  const hold = holder(name, context);

  async function answer(engine: Engine, request: ModelRequest, call: Call): Promise<Result<ModelReply>> {
    call.signal.throwIfAborted();
    const refused = await call.meter.claim();
    if (refused) return { ok: false, fault: refused };
    const temperature = role.temperature ?? 0;
    const reply = await chat(request, role.maxTokens ?? request.maxTokens ?? DEFAULT_MAX_TOKENS, (prompt) =>
      engine.generate({ ...prompt, temperature }, call.signal),
    );
    // The hash makes evidence stale when other weights come to stand under the same name.
    const answered = `${name}@${short(engine.hash)}`;
    call.meter.charge({ model: name, answered, usage: reply.usage, usd: 0 });
    return ranOutThinking(reply) ? fault("outage", ranOutMessage(name)) : ok({ ...reply, model: answered });
  }

  return {
    name,
    parallel: 1,
    get small() {
      const file = ggufOnDisk(name, context.root);
      if (file) return statSync(file).size < SMALL_BYTES;
      // Until it is downloaded, there is only the size in its name to go by.
      return Number(/([\d.]+)b(?![a-z])/i.exec(name)?.[1] ?? 0) < SMALL_BILLIONS;
    },
    async complete(request, call) {
      const engine = await hold.engine(call.signal);
      if (!engine.ok) return engine;
      try {
        return await unlessAborted(() => inTurn(() => answer(engine.value, request, call)), call.signal);
      } catch (error) {
        return call.signal.aborted ? aborted() : fault("outage", `${name} gave no answer: ${messageOf(error)}.`);
      }
    },
    close: hold.release,
  };
}

/** Installs, downloads and loads the model once, to show that it runs. Later calls then need no network. */
export async function prepareLocalModel(role: Role, context: Context, signal: AbortSignal): Promise<Result<void>> {
  const hold = holder(role.model ?? DEFAULT_LOCAL_MODEL, context);
  const engine = await hold.engine(signal);
  await hold.release();
  return engine.ok ? ok(undefined) : engine;
}

/** What is on this machine already. It fetches nothing, and throws a RatchetError for a name that cannot be a model. */
export function localModelStatus(role: Role, root: string): { runtime: boolean; model: boolean } {
  const { gguf } = sourceOf(role.model ?? DEFAULT_LOCAL_MODEL, root);
  return { runtime: existsSync(runtimeFolder()), model: existsSync(gguf) };
}

function holder(name: string, { root, emit }: Context) {
  let held: Lease | undefined;
  return {
    async engine(signal: AbortSignal): Promise<Result<Engine>> {
      try {
        const load = () => {
          held ??= lease(sourceOf(name, root), emit);
          return held.engine;
        };
        return ok(await unlessAborted(load, signal));
      } catch (error) {
        if (signal.aborted) return aborted();
        const explained = error instanceof RatchetError;
        return fault("fatal", explained ? error.message : `${name} could not be set up: ${messageOf(error)}.`);
      }
    },
    async release(): Promise<void> {
      const last = held;
      held = undefined;
      await last?.release();
    },
  };
}

function ggufOnDisk(name: string, root: string): string | null {
  try {
    const { gguf } = sourceOf(name, root);
    return existsSync(gguf) ? gguf : null;
  } catch {
    // The first call reports a bad name.
    return null;
  }
}

const aborted = () => fault("aborted", "The call to the local model was stopped.");

/** Stops waiting when the signal fires. The work itself goes on until it next looks at a signal. */
function unlessAborted<T>(work: () => Promise<T>, signal: AbortSignal): Promise<T> {
  signal.throwIfAborted();
  const working = work();
  return new Promise((resolve, reject) => {
    const stop = () => reject(signal.reason);
    signal.addEventListener("abort", stop, { once: true });
    working.then(resolve, reject).finally(() => signal.removeEventListener("abort", stop));
  });
}
