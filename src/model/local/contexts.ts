import type { Sequence, Weights } from "./llama.js";

/** Enough for the active skill and a candidate in two arms, no skill, and the improver. */
const MOST_CONTEXTS = 6;
/** Bounds memory: long prompts get fewer contexts. */
const MOST_TOKENS = 16_384;
const SMALLEST = 1024;

/**
 * Keeps a context for each recent system prompt. The gate alternates between versions of a skill, and with a single
 * context every trial would read its whole prompt again.
 */
export function contextPool(weights: Weights, threads: number) {
  /** Least recently used first. */
  const kept = new Map<string, Sequence>();

  return async function sequenceFor(system: string, tokens: number): Promise<Sequence> {
    let sequence = kept.get(system);
    kept.delete(system);
    if (!sequence || sequence.contextSize < tokens) {
      await sequence?.context.dispose();
      const contextSize = Math.min(weights.trainContextSize, Math.max(SMALLEST, 2 ** Math.ceil(Math.log2(tokens))));
      for (const [key, old] of kept) {
        const held = [...kept.values()].reduce((sum, other) => sum + other.contextSize, contextSize);
        if (kept.size < MOST_CONTEXTS && held <= MOST_TOKENS) break;
        kept.delete(key);
        await old.context.dispose();
      }
      sequence = (await weights.createContext({ contextSize, threads })).getSequence();
    }
    kept.set(system, sequence);
    return sequence;
  };
}
