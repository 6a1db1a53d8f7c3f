import { createHash, randomInt } from "node:crypto";
import { createReadStream } from "node:fs";
import { availableParallelism } from "node:os";
import type { Usage } from "../../core/call.js";
import type { Emit } from "../../core/events.js";
import { messageOf, RatchetError } from "../../util/errors.js";
import { jsonOrNothing } from "../../util/json.js";
import { contextPool } from "./contexts.js";
import type { Llama, Runtime, Turn } from "./llama.js";
import { obtain } from "./obtain.js";
import { GPU, loadRuntime } from "./runtime.js";
import type { Source } from "./source.js";

/** A prompt is read in pieces of this many tokens, since the signal is only seen between them. */
const PIECE = 128;

export interface Prompt {
  system: string;
  turns: Turn[];
  schema?: unknown;
  maxTokens: number;
  temperature: number;
}

export interface Generation {
  text: string;
  cutOff: boolean;
  usage: Usage;
}

/** One loaded model. It can serve only one `generate` at a time. */
export interface Engine {
  /** The SHA-256 of the GGUF file. */
  hash: string;
  generate(prompt: Prompt, signal: AbortSignal): Promise<Generation>;
  close(): Promise<void>;
}

let started: Promise<Llama> | undefined;

export async function openEngine(source: Source, emit: Emit, signal: AbortSignal): Promise<Engine> {
  const askedThreads = threadsAskedFor();
  // The model comes first: a wrong name should not cost an installation.
  const modelPath = await obtain(source, emit, signal);
  const runtime = await loadRuntime(emit, signal);
  const llama = await start(runtime);
  const hash = await hashOfFile(modelPath, signal);
  const weights = await llama.loadModel({ modelPath, loadSignal: signal }).catch((cause: unknown) => {
    const fix = "Check that it is a whole GGUF file, and that it fits in memory.";
    throw new RatchetError("input", `${modelPath} could not be loaded (${messageOf(cause)}).`, { fix, cause });
  });
  const template = runtime.resolveChatWrapper(weights, { warningLogs: false });
  const sequenceFor = contextPool(weights, askedThreads ?? Math.min(llama.cpuMathCores, availableParallelism()));

  async function generate(prompt: Prompt, signal: AbortSignal): Promise<Generation> {
    const system: Turn[] = prompt.system ? [{ type: "system", text: prompt.system }] : [];
    const chatHistory: Turn[] = [...system, ...prompt.turns, { type: "model", response: [] }];
    const tokens = template.generateContextState({ chatHistory }).contextText.tokenize(weights.tokenizer);
    // The runtime adds a start token even where the template begins with one.
    if (tokens[0] === weights.tokens.bos && tokens[1] === tokens[0]) tokens.shift();
    // One place stays free, or the runtime would make room by dropping the start of the prompt.
    const room = Math.min(prompt.maxTokens, weights.trainContextSize - tokens.length - 1);
    if (room < 1) {
      throw new Error(`the prompt has ${tokens.length} tokens, and its context holds ${weights.trainContextSize}`);
    }
    const sequence = await sequenceFor(prompt.system, tokens.length + room + 1);
    // The last token is always read again, because reading it is what predicts the next.
    await sequence.adaptStateToTokens(tokens.slice(0, -1), false);
    const cacheRead = sequence.nextTokenIndex;
    let read = cacheRead;
    for (; tokens.length - read > PIECE; read += PIECE) {
      signal.throwIfAborted();
      await sequence.evaluateWithoutGeneratingNewTokens(tokens.slice(read, read + PIECE));
    }

    const grammar = prompt.schema && (await llama.createGrammarForJsonSchema(prompt.schema));
    const output: number[] = [];
    let cutOff = false;
    for await (const token of sequence.evaluate(tokens.slice(read), {
      temperature: prompt.temperature,
      // The default seed is the clock's second, which would make quick repeats copies of each other.
      seed: randomInt(2 ** 31),
      grammarEvaluationState: grammar && new runtime.LlamaGrammarEvaluationState({ model: weights, grammar }),
    })) {
      signal.throwIfAborted();
      output.push(token);
      if (grammar && isWholeJson(weights.detokenize(output))) break;
      cutOff = output.length >= room;
      if (cutOff) break;
    }
    const usage = { input: tokens.length - cacheRead, output: output.length, cacheRead, cacheWrite: 0 };
    return { text: weights.detokenize(output).trim(), cutOff, usage };
  }

  return { hash, generate, close: () => weights.dispose() };
}

function start(runtime: Runtime): Promise<Llama> {
  const quiet = { logLevel: "disabled", logger: () => {}, progressLogs: false };
  started ??= runtime.getLlama({ gpu: GPU, build: "never", skipDownload: true, maxThreads: 0, ...quiet });
  return started.catch((cause: unknown) => {
    const fix = "Serve the model yourself, and use the openai provider with a baseUrl.";
    throw new RatchetError("input", `llama.cpp does not run on this machine (${messageOf(cause)}).`, { fix, cause });
  });
}

function threadsAskedFor(): number | undefined {
  const value = process.env.RATCHET_THREADS;
  if (!value) return undefined;
  if (/^[1-9]\d{0,2}$/.test(value)) return Number(value);
  throw new RatchetError("input", `RATCHET_THREADS is "${value}".`, { fix: "Set it to a whole number from 1 to 999." });
}

async function hashOfFile(path: string, signal: AbortSignal): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(path, { highWaterMark: 1 << 22, signal })) hash.update(chunk);
  return hash.digest("hex");
}

/** The runtime's grammars go on with blank lines after the value. A number is only whole once something follows it. */
function isWholeJson(text: string): boolean {
  return !/\d$/.test(text) && jsonOrNothing(text) !== undefined;
}
