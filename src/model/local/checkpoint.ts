import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { messageOf, RatchetError } from "../../util/errors.js";
import type { Metadata } from "./gguf.js";

/** What a transformers checkpoint holds beside its weights. The last is optional. */
export const DESCRIPTION_FILES = ["config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja"];

const count = z.int().positive();
const id = z.int().nonnegative();

const LlamaConfig = z.object({
  vocab_size: count.max(10_000_000),
  hidden_size: count,
  intermediate_size: count,
  num_hidden_layers: count.max(1000),
  num_attention_heads: count,
  num_key_value_heads: count.nullish(),
  head_dim: count.nullish(),
  max_position_embeddings: count,
  rms_norm_eps: z.number(),
  rope_theta: z.number().default(10_000),
  rope_parameters: z.object({ rope_theta: z.number(), rope_type: z.string().default("default") }).nullish(),
  rope_scaling: z.unknown().optional(),
  hidden_act: z.literal("silu").optional(),
  tie_word_embeddings: z.boolean().default(false),
  bos_token_id: id.nullish(),
  eos_token_id: z.union([id, z.array(id)]),
});

const Splitter = z.object({
  type: z.string(),
  use_regex: z.boolean().optional(),
  add_prefix_space: z.boolean().optional(),
  individual_digits: z.boolean().optional(),
});

const Tokenizer = z.object({
  added_tokens: z.array(z.object({ id, content: z.string(), special: z.boolean() })).default([]),
  normalizer: z.unknown().optional(),
  pre_tokenizer: Splitter.extend({ pretokenizers: z.array(Splitter).optional() }).nullish(),
  model: z.object({
    vocab: z.record(z.string(), id),
    merges: z.array(z.union([z.string(), z.tuple([z.string(), z.string()])])),
  }),
});

const TokenizerConfig = z.object({
  chat_template: z.string().nullish(),
  add_bos_token: z.boolean().nullish(),
  eos_token: z.union([z.string(), z.object({ content: z.string() }).transform((token) => token.content)]).nullish(),
});

const TOKEN_TYPE = { normal: 1, control: 3, userDefined: 4, unused: 5 };
const MOSTLY_Q8_0 = 7;

export interface Description {
  metadata: Metadata;
  layers: number;
  heads: number;
  keyValueHeads: number;
  /** Whether the embedding matrix is also the output matrix. */
  tied: boolean;
}

/** Throws for a model that would not be converted faithfully. */
export function describeModel(folder: string): Description {
  const { model_type } = read(folder, "config.json", z.object({ model_type: z.string() }));
  if (model_type !== "llama") throw unconvertible(`its architecture is ${model_type}, not llama`);
  const config = read(folder, "config.json", LlamaConfig);
  if (config.rope_scaling || (config.rope_parameters?.rope_type ?? "default") !== "default") {
    throw unconvertible("it uses RoPE scaling");
  }
  const heads = config.num_attention_heads;
  const keyValueHeads = config.num_key_value_heads ?? heads;
  const headSize = config.head_dim ?? config.hidden_size / heads;
  const metadata: Metadata = {
    "general.architecture": "llama",
    "general.file_type": MOSTLY_Q8_0,
    "general.quantization_version": 2,
    "llama.vocab_size": config.vocab_size,
    "llama.block_count": config.num_hidden_layers,
    "llama.context_length": config.max_position_embeddings,
    "llama.embedding_length": config.hidden_size,
    "llama.feed_forward_length": config.intermediate_size,
    "llama.attention.head_count": heads,
    "llama.attention.head_count_kv": keyValueHeads,
    "llama.attention.key_length": headSize,
    "llama.attention.value_length": headSize,
    "llama.attention.layer_norm_rms_epsilon": { float: config.rms_norm_eps },
    "llama.rope.dimension_count": headSize,
    "llama.rope.freq_base": { float: config.rope_parameters?.rope_theta ?? config.rope_theta },
    ...describeTokenizer(folder, config),
  };
  return { metadata, layers: config.num_hidden_layers, heads, keyValueHeads, tied: config.tie_word_embeddings };
}

export function unconvertible(reason: string): RatchetError {
  return new RatchetError("input", `This model cannot be converted from safetensors: ${reason}.`, {
    fix: "Set `model` to a GGUF build of it, as owner/repo/file.gguf or a path.",
  });
}

function describeTokenizer(folder: string, config: z.infer<typeof LlamaConfig>): Metadata {
  const tokenizer = read(folder, "tokenizer.json", Tokenizer);
  const settings = read(folder, "tokenizer_config.json", TokenizerConfig);
  const pre = splittingOf(tokenizer);
  const templateFile = join(folder, "chat_template.jinja");
  const template = existsSync(templateFile) ? readFileSync(templateFile, "utf8") : settings.chat_template;
  if (!template) throw unconvertible("it has no chat template");

  const tokens = Array.from({ length: config.vocab_size }, (_, index) => `[PAD${index}]`);
  const types = new Int32Array(tokens.length).fill(TOKEN_TYPE.unused);
  const place = (index: number, text: string, type: number) => {
    if (index >= tokens.length) throw unconvertible("its tokenizer has more tokens than its weights");
    tokens[index] = text;
    types[index] = type;
  };
  for (const [text, index] of Object.entries(tokenizer.model.vocab)) place(index, text, TOKEN_TYPE.normal);
  for (const added of tokenizer.added_tokens) {
    place(added.id, added.content, added.special ? TOKEN_TYPE.control : TOKEN_TYPE.userDefined);
  }
  // The tokenizer's end token closes a chat turn; the config's may only close a document.
  const named = tokens.indexOf(settings.eos_token ?? "");
  const end = named >= 0 ? named : ([config.eos_token_id].flat()[0] ?? 0);
  return {
    "tokenizer.ggml.model": "gpt2",
    "tokenizer.ggml.pre": pre,
    "tokenizer.ggml.tokens": tokens,
    "tokenizer.ggml.token_type": types,
    "tokenizer.ggml.merges": tokenizer.model.merges.map((merge) => [merge].flat().join(" ")),
    "tokenizer.ggml.bos_token_id": config.bos_token_id ?? end,
    "tokenizer.ggml.eos_token_id": end,
    "tokenizer.ggml.add_bos_token": settings.add_bos_token ?? false,
    "tokenizer.chat_template": template,
  };
}

/** llama.cpp knows each way of splitting text by a name, and a wrong one would quietly give other tokens. */
function splittingOf({ normalizer, pre_tokenizer }: z.infer<typeof Tokenizer>): string {
  const steps = pre_tokenizer?.pretokenizers ?? (pre_tokenizer ? [pre_tokenizer] : []);
  const last = steps.at(-1);
  if (!normalizer && last?.type === "ByteLevel" && last.use_regex !== false && !last.add_prefix_space) {
    if (steps.length === 1) return "gpt-2";
    if (steps.length === 2 && steps[0]?.individual_digits) return "smollm";
  }
  throw unconvertible("its tokenizer is not byte-level BPE in the manner of GPT-2 or SmolLM");
}

function read<T>(folder: string, name: string, schema: z.ZodType<T>): T {
  const path = join(folder, name);
  if (!existsSync(path)) throw unconvertible(`it has no ${name}`);
  try {
    return schema.parse(JSON.parse(readFileSync(path, "utf8")));
  } catch (error) {
    const issue = error instanceof z.ZodError ? error.issues[0] : undefined;
    throw unconvertible(`in ${name}, ${issue ? `${issue.path.join(".")}: ${issue.message}` : messageOf(error)}`);
  }
}
