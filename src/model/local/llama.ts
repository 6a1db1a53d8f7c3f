// The part of node-llama-cpp that is used. It is installed on first use, so its own types are not here to import.

export type Turn = { type: "system" | "user"; text: string } | { type: "model"; response: string[] };

export interface Runtime {
  getLlama(options: Record<string, unknown>): Promise<Llama>;
  resolveChatWrapper(weights: Weights, options: Record<string, unknown>): ChatWrapper;
  LlamaGrammarEvaluationState: new (options: { model: Weights; grammar: unknown }) => unknown;
}

export interface Llama {
  readonly cpuMathCores: number;
  loadModel(options: { modelPath: string; loadSignal: AbortSignal }): Promise<Weights>;
  createGrammarForJsonSchema(schema: unknown): Promise<unknown>;
}

export interface Weights {
  readonly tokenizer: unknown;
  readonly trainContextSize: number;
  readonly tokens: { bos: number | null };
  detokenize(tokens: number[]): string;
  createContext(options: { contextSize: number; threads: number }): Promise<Context>;
  dispose(): Promise<void>;
}

export interface ChatWrapper {
  /** The text keeps the template's special tokens apart from the turns' words, which are tokenized as plain text. */
  generateContextState(options: { chatHistory: Turn[] }): { contextText: { tokenize(tokenizer: unknown): number[] } };
}

export interface Context {
  getSequence(): Sequence;
  dispose(): Promise<void>;
}

export interface Sequence {
  readonly context: Context;
  readonly contextSize: number;
  readonly nextTokenIndex: number;
  adaptStateToTokens(tokens: number[], allowShift: boolean): Promise<void>;
  evaluateWithoutGeneratingNewTokens(tokens: number[]): Promise<void>;
  evaluate(tokens: number[], options: Record<string, unknown>): AsyncIterable<number>;
}
