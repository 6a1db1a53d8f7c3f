import { open } from "node:fs/promises";
import type { Emit } from "../../core/events.js";
import { type Description, describeModel, unconvertible } from "./checkpoint.js";
import { header, tensorData } from "./gguf.js";
import { listTensors, readTensor, type StoredTensor } from "./safetensors.js";

/** From the names that transformers uses to those of llama.cpp. */
const LAYER_NAMES = {
  input_layernorm: "attn_norm",
  "self_attn.q_proj": "attn_q",
  "self_attn.k_proj": "attn_k",
  "self_attn.v_proj": "attn_v",
  "self_attn.o_proj": "attn_output",
  post_attention_layernorm: "ffn_norm",
  "mlp.gate_proj": "ffn_gate",
  "mlp.up_proj": "ffn_up",
  "mlp.down_proj": "ffn_down",
};

/** Writes a Llama checkpoint as one Q8_0 GGUF file, holding one tensor in memory at a time. */
export async function convert(folder: string, target: string, emit: Emit, signal: AbortSignal): Promise<void> {
  const model = describeModel(folder);
  const tensors = renamed(await listTensors(folder), model);
  const total = tensors.reduce((sum, { stored }) => sum + stored.length, 0);
  let done = 0;
  const handle = await open(target, "wx");
  try {
    await handle.writeFile(header(model.metadata, tensors));
    for (const { name, shape, stored } of tensors) {
      signal.throwIfAborted();
      let values = await readTensor(stored);
      if (name.includes(".attn_q.")) values = interleave(values, shape, model.heads);
      if (name.includes(".attn_k.")) values = interleave(values, shape, model.keyValueHeads);
      await handle.writeFile(tensorData(values, shape));
      done += stored.length;
      emit({ type: "progress", task: "Converting the model to GGUF", done, total });
    }
    await handle.sync();
  } finally {
    await handle.close();
  }
}

function renamed(tensors: StoredTensor[], { layers, tied }: Description) {
  const names = new Map([
    ["model.embed_tokens.weight", "token_embd.weight"],
    ["model.norm.weight", "output_norm.weight"],
  ]);
  if (!tied) names.set("lm_head.weight", "output.weight");
  for (let layer = 0; layer < layers; layer++) {
    for (const [from, to] of Object.entries(LAYER_NAMES)) {
      names.set(`model.layers.${layer}.${from}.weight`, `blk.${layer}.${to}.weight`);
    }
  }
  // A tied output matrix and the rotary frequencies follow from the rest. Leaving out any other would change the model.
  const unknown = tensors.find(({ name }) => !names.has(name) && !/^lm_head\.weight$|\.inv_freq$/.test(name));
  if (unknown) throw unconvertible(`it has an unknown tensor, ${unknown.name}`);
  return [...names].map(([from, name]) => {
    const stored = tensors.find((tensor) => tensor.name === from);
    if (!stored) throw unconvertible(`no model.safetensors file holds ${from}`);
    return { name, shape: stored.shape, stored };
  });
}

/** transformers rotates row i of a head with row i + half; llama.cpp rotates neighbours. */
function interleave(values: Float32Array, [rows = 0, width = 0]: number[], heads: number): Float32Array {
  const result = new Float32Array(values.length);
  const size = rows / heads;
  for (let row = 0; row < rows; row++) {
    const within = row % size;
    const from = row - within + (within >> 1) + (within & 1) * (size / 2);
    result.set(values.subarray(from * width, (from + 1) * width), row * width);
  }
  return result;
}
