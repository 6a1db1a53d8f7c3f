import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, utimesSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import fc from "fast-check";
import { afterEach, beforeEach, describe, expect, inject, it, onTestFinished, vi } from "vitest";
import { NO_USAGE } from "../../src/core/call.js";
import { chat } from "../../src/model/local/chat.js";
import { DEFAULT_LOCAL_MODEL } from "../../src/model/local/default.js";
import { tensorData } from "../../src/model/local/gguf.js";
import { localModel, localModelStatus, prepareLocalModel } from "../../src/model/local/model.js";
import { obtain } from "../../src/model/local/obtain.js";
import { runtimeFolder } from "../../src/model/local/runtime.js";
import { listTensors, readTensor } from "../../src/model/local/safetensors.js";
import { sourceOf } from "../../src/model/local/source.js";
import { folder, makeCall, write } from "../support/builders.js";

const never = new AbortController().signal;
const hello = { system: "", messages: [{ role: "user", text: "Hello." }] };
let cache = "";

beforeEach(() => {
  cache = folder();
  vi.stubEnv("RATCHET_CACHE", cache);
  vi.stubEnv("RATCHET_THREADS", "");
  // Without npm, no test can install the runtime.
  vi.stubEnv("PATH", folder());
});
afterEach(() => vi.unstubAllEnvs());

const get = (name, root = folder(), emit = () => {}) => obtain(sourceOf(name, root), emit, never);
const open = (model, root = folder()) => localModel({ provider: "local", model }, { root, emit() {} });
const leftovers = () => readdirSync(join(cache, "partial"));

/** Serves the repository acme/tiny. `send` may spoil a file on its way out. */
async function hub(files, send = (response, bytes) => response.end(bytes), revision = "main") {
  const fetched = [];
  const listing = Object.entries(files).map(([path, content]) => {
    const bytes = Buffer.from(content);
    const oid = createHash("sha1").update(`blob ${bytes.length}\0`).update(bytes).digest("hex");
    const lfs = path.endsWith(".json") ? undefined : { oid: createHash("sha256").update(bytes).digest("hex") };
    return { type: "file", path, size: bytes.length, oid, lfs };
  });
  const server = createServer(({ url }, response) => {
    if (url.startsWith(`/api/models/acme/tiny/tree/${revision}?`)) return response.end(JSON.stringify(listing));
    const [, path] = url.split(`/acme/tiny/resolve/${revision}/`);
    if (path) return response.writeHead(302, { location: `/store/${path}` }).end();
    if (!url.startsWith("/store/")) return response.writeHead(404).end();
    fetched.push(url.slice("/store/".length));
    send(response, Buffer.from(files[fetched.at(-1)]));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  vi.stubEnv("HF_ENDPOINT", `http://127.0.0.1:${server.address().port}/`);
  return fetched;
}

function safetensors(tensors) {
  let end = 0;
  const entries = Object.entries(tensors).map(([name, { dtype = "F32", shape, data }]) => {
    end += data.byteLength;
    return [name, { dtype, shape, data_offsets: [end - data.byteLength, end] }];
  });
  const header = Buffer.from(JSON.stringify({ __metadata__: { format: "pt" }, ...Object.fromEntries(entries) }));
  const size = Buffer.from(BigUint64Array.of(BigInt(header.length)).buffer);
  return Buffer.concat([size, header, ...Object.values(tensors).map(({ data }) => Buffer.from(data.buffer))]);
}

/** A one-layer Llama of width 8, with two heads. Each weight is the number of its row. */
function checkpoint({ config = {}, tokenizer = {}, tensors = {} } = {}) {
  const matrix = { shape: [8, 8], data: Float32Array.from({ length: 64 }, (_, index) => index >> 3) };
  const vector = { shape: [8], data: new Float32Array(8).fill(1) };
  const matrices = [...[..."qkvo"].map((x) => `self_attn.${x}`), "mlp.gate", "mlp.up", "mlp.down"];
  return {
    "config.json": JSON.stringify({
      model_type: "llama",
      vocab_size: 8,
      hidden_size: 8,
      intermediate_size: 8,
      num_hidden_layers: 1,
      num_attention_heads: 2,
      max_position_embeddings: 64,
      rms_norm_eps: 1e-5,
      tie_word_embeddings: true,
      eos_token_id: 0,
      ...config,
    }),
    "tokenizer.json": JSON.stringify({
      pre_tokenizer: { type: "ByteLevel" },
      model: { vocab: { "<end>": 0, a: 1, b: 2, ab: 3 }, merges: [["a", "b"]] },
      ...tokenizer,
    }),
    "tokenizer_config.json": JSON.stringify({ chat_template: "{{ messages }}" }),
    "model.safetensors": safetensors({
      "model.embed_tokens.weight": matrix,
      "model.norm.weight": vector,
      "model.layers.0.input_layernorm.weight": vector,
      "model.layers.0.post_attention_layernorm.weight": vector,
      ...Object.fromEntries(matrices.map((name) => [`model.layers.0.${name}_proj.weight`, matrix])),
      ...tensors,
    }),
  };
}

it("tells a small model by its file, or by its name until it has one", () => {
  const names = [undefined, "acme/tiny-1.5B-GGUF", "acme/big-14B-GGUF", "big-14B.gguf"];
  const root = folder({ "big-14B.gguf": "short" });
  expect(names.map((name) => open(name, root).small)).toEqual([true, true, false, true]);
});

describe("downloading", () => {
  it("fetches a named file once, with progress", async () => {
    const fetched = await hub({ "a.gguf": "first", "b.gguf": "second" });
    const role = { provider: "local", model: "acme/tiny/b.gguf" };
    const events = [];
    expect(localModelStatus(role, folder())).toEqual({ runtime: false, model: false });
    const path = await get(role.model, folder(), (event) => events.push(event));
    await get(role.model);
    expect(readFileSync(path, "utf8")).toBe("second");
    expect(fetched).toEqual(["b.gguf"]);
    expect(events).toEqual([{ type: "progress", task: "Downloading acme/tiny/b.gguf", done: 6, total: 6 }]);
    expect(localModelStatus(role, folder()).model).toBe(true);
  });

  it("fetches the revision that is named, and keeps each apart", async () => {
    await hub({ "a.gguf": "new" });
    await get("acme/tiny");
    await hub({ "a.gguf": "old" }, undefined, "v1.0");
    const paths = await Promise.all(["acme/tiny@v1.0", "acme/tiny@v1.0/a.gguf", "acme/tiny"].map((name) => get(name)));
    expect(paths.map((path) => readFileSync(path, "utf8"))).toEqual(["old", "old", "new"]);
  });

  it("pins the default model to a commit, and each package of the runtime to a checksum", () => {
    expect(sourceOf(DEFAULT_LOCAL_MODEL, folder()).revision).toMatch(/^[0-9a-f]{40}$/);
    const { "": root, ...packages } = JSON.parse(readFileSync("runtime/lock.json", "utf8")).packages;
    expect(runtimeFolder()).toContain(`node-llama-cpp-${root.dependencies["node-llama-cpp"]}-`);
    expect(Object.values(packages).filter(({ integrity, resolved }) => !integrity || resolved)).toEqual([]);
  });

  it("prefers the usual quantisation, and lists the files when the named one is absent", async () => {
    await hub({ "t-f16.gguf": "16", "t-q8_0.gguf": "8", "t-Q4_K_M.gguf": "4" });
    expect(readFileSync(await get("acme/tiny"), "utf8")).toBe("4");
    await expect(get("acme/tiny/t.gguf")).rejects.toThrow("acme/tiny/t-f16.gguf");
  });

  it.each([
    ["altered", (response, bytes) => response.end(bytes.reverse()), /checksum/],
    ["too long", (response, bytes) => response.end(`${bytes}!`), /checksum/],
    [
      "cut off",
      (response, bytes) => response.write(bytes.subarray(0, 2), () => response.destroy()),
      /not be downloaded/,
    ],
  ])("keeps nothing of a file that arrives %s", async (_, send, message) => {
    await hub({ "a.gguf": "weights" }, send);
    await expect(get("acme/tiny")).rejects.toThrow(message);
    expect(existsSync(join(cache, "models"))).toBe(false);
    expect(leftovers()).toEqual([]);
  });

  it("checks small files too", async () => {
    await hub(checkpoint(), (response, bytes) => response.end(`${bytes}`.replace("llama", "lLama")));
    await expect(get("acme/tiny")).rejects.toThrow(/config.json does not match/);
  });

  it("gives two processes that download at once the same whole file", async () => {
    const waiting = [];
    await hub({ "a.gguf": "weights" }, (response, bytes) => {
      if (waiting.push(response) === 2) for (const each of waiting) each.end(bytes);
    });
    const url = (name) => JSON.stringify(pathToFileURL(join(inject("dist"), "model", "local", name)).href);
    const script = `import { obtain } from ${url("obtain.js")}; import { sourceOf } from ${url("source.js")};
      process.stdout.write(await obtain(sourceOf("acme/tiny", "."), () => {}, new AbortController().signal));`;
    const run = () => promisify(execFile)(process.execPath, ["--input-type=module", "-e", script]);
    for (const { stdout } of await Promise.all([run(), run()])) expect(readFileSync(stdout, "utf8")).toBe("weights");
    expect(leftovers()).toEqual([]);
  });

  it("clears what a killed process left long ago, and not another's work in progress", async () => {
    await hub({ "a.gguf": "weights" });
    for (const name of ["old", "busy"]) mkdirSync(join(cache, "partial", name), { recursive: true });
    utimesSync(join(cache, "partial", "old"), 0, 0);
    await get("acme/tiny");
    expect(leftovers()).toEqual(["busy"]);
  });

  it("goes on past one call's deadline, and stops when the model is closed", async () => {
    const deadline = new AbortController();
    const fetched = await hub({ "a.gguf": "weights" }, () => deadline.abort());
    const model = open("acme/tiny");
    expect((await model.complete(hello, makeCall({ signal: deadline.signal }))).fault.kind).toBe("aborted");
    expect(leftovers()).toHaveLength(1);
    await model.close();
    expect(leftovers()).toEqual([]);
    expect(fetched).toEqual(["a.gguf"]);
  });
});

describe("a model that cannot run", () => {
  it.each([
    ["acme/absent", /answered 404 for acme\/absent\. Check the name/],
    ["./absent.gguf", /There is no model at/],
    ["models/absent.gguf", /There is no model at/],
    ["llama3", /does not name a model/],
    ["acme/tiny/../../../x.gguf", /There is no model at/],
  ])("is a fatal fault that spends nothing: %s", async (name, message) => {
    await hub({});
    const [model, call] = [open(name), makeCall()];
    expect((await model.complete(hello, call)).fault).toEqual({
      kind: "fatal",
      message: expect.stringMatching(message),
    });
    expect(call.meter.calls).toBe(0);
    await model.close();
  });

  it("names a missing npm, after one download for every waiting call", async () => {
    const fetched = await hub({ "a.gguf": "weights" });
    const models = [open("acme/tiny"), open("acme/tiny")];
    for (const result of await Promise.all([...models, ...models].map((model) => model.complete(hello, makeCall())))) {
      expect(result.fault).toEqual({ kind: "fatal", message: expect.stringContaining("npm is not on the PATH") });
    }
    expect(fetched).toEqual(["a.gguf"]);
    await Promise.all(models.map((model) => model.close()));
  });

  it("refuses a bad thread count before it fetches anything", async () => {
    const fetched = await hub({ "a.gguf": "weights" });
    vi.stubEnv("RATCHET_THREADS", "many");
    const role = { provider: "local", model: "acme/tiny" };
    expect((await prepareLocalModel(role, { root: folder(), emit() {} }, never)).fault.message).toMatch(
      /RATCHET_THREADS/,
    );
    expect(fetched).toEqual([]);
  });
});

describe("converting", () => {
  it("gives the same GGUF file from the hub and from a folder, with each head's rows interleaved", async () => {
    await hub(checkpoint());
    const bytes = readFileSync(await get("acme/tiny"));
    expect(bytes.subarray(0, 8)).toEqual(Buffer.from("GGUF\x03\0\0\0"));
    expect(readFileSync(await get(folder(checkpoint())))).toEqual(bytes);
    const interleaved = Float32Array.from([0, 2, 1, 3, 4, 6, 5, 7].flatMap((row) => Array(8).fill(row)));
    expect(bytes.indexOf(Buffer.from(interleaved.buffer)) % 32).toBe(0);
  });

  it("converts a folder again when its files change", async () => {
    const path = folder(checkpoint());
    const before = readFileSync(await get(path));
    write(path, checkpoint({ config: { rope_theta: 500 } }));
    expect(readFileSync(await get(path))).not.toEqual(before);
  });

  it("refuses another architecture before it fetches the weights", async () => {
    const fetched = await hub(checkpoint({ config: { model_type: "qwen2" } }));
    await expect(get("acme/tiny")).rejects.toThrow(/architecture is qwen2, not llama\. Set `model` to a GGUF/);
    expect(fetched).not.toContain("model.safetensors");
  });

  it.each([
    [{ config: { rope_scaling: { rope_type: "llama3" } } }, /RoPE scaling/],
    [{ config: { tie_word_embeddings: false } }, /holds lm_head.weight/],
    [{ config: { hidden_size: "wide" } }, /config.json, hidden_size/],
    [{ tokenizer: { pre_tokenizer: { type: "Metaspace" } } }, /tokenizer is not byte-level BPE/],
    [{ tensors: { "model.layers.0.mlp.up_proj.bias": { shape: [1], data: new Float32Array(1) } } }, /unknown tensor/],
    [{ tensors: { "model.norm.weight": { dtype: "I8", shape: [8], data: new Int8Array(8) } } }, /is I8/],
  ])("refuses what it cannot convert faithfully (%#)", async (change, message) => {
    await expect(get(folder(checkpoint(change)))).rejects.toThrow(message);
  });

  it("refuses weights that are cut short anywhere", async () => {
    const whole = checkpoint()["model.safetensors"];
    const path = folder();
    const refuses = fc.asyncProperty(fc.nat(whole.length - 1), async (length) => {
      write(path, { "model.safetensors": whole.subarray(0, length) });
      await expect(listTensors(path)).rejects.toThrow("not a whole safetensors file");
    });
    await fc.assert(refuses, { numRuns: 50 });
  });

  it("reads both 16-bit formats", async () => {
    const weights = safetensors({
      half: { dtype: "F16", shape: [3], data: Uint16Array.of(0x3c00, 0xc100, 0x0001) },
      brain: { dtype: "BF16", shape: [2], data: Uint16Array.of(0x3f80, 0xc020) },
    });
    const tensors = await Promise.all((await listTensors(folder({ "model.safetensors": weights }))).map(readTensor));
    expect(tensors.flatMap((values) => [...values])).toEqual([1, -2.5, 2 ** -24, 1, -2.5]);
  });

  it("quantises every weight to within a step of its value", () => {
    const block = fc.float32Array({ minLength: 32, maxLength: 32, min: -100, max: 100, noNaN: true });
    fc.assert(
      fc.property(block, (values) => {
        const bytes = tensorData(values, [1, 32]);
        const [exponent, fraction] = [bytes.readUInt16LE() >> 10, (bytes.readUInt16LE() & 1023) / 1024];
        const step = exponent ? (1 + fraction) * 2 ** (exponent - 15) : fraction * 2 ** -14;
        return values.every((value, i) => Math.abs(bytes.readInt8(2 + i) * step - value) <= 0.6 * step + 2 ** -17);
      }),
    );
  });
});

describe("tools", () => {
  const tools = [{ name: "look", description: "Looks.", parameters: { properties: { at: { type: "string" } } } }];
  const look = '{"tool": "look", "arguments": {"at": "sky"}}';
  const ask = (messages, answers, prompts = []) =>
    chat({ system: "Be brief.", messages, tools }, 20, async (prompt) => {
      prompts.push(prompt);
      const text = answers.shift();
      return { text, cutOff: text.endsWith("…"), usage: { ...NO_USAGE, output: 1 } };
    });

  it("answers freely once the model has chosen no tool, and counts both steps", async () => {
    const prompts = [];
    const reply = await ask(hello.messages, ['{"tool": null}', "Hi."], prompts);
    expect(reply).toMatchObject({ stop: "end", message: { text: "Hi." }, usage: { output: 2 } });
    expect(prompts[1]).toEqual({ system: "Be brief.", turns: [{ type: "user", text: "Hello." }], maxTokens: 20 });
  });

  it("requests a tool, shows its result, and does not request it twice running", async () => {
    const first = await ask(hello.messages, [look]);
    expect(first).toMatchObject({ stop: "tools", message: { toolRequests: [{ name: "look", args: { at: "sky" } }] } });
    const result = { role: "tool", id: "1", name: "look", text: "It is blue.", isError: false };
    const prompts = [];
    const second = await ask([...hello.messages, first.message, result], [look, "Blue."], prompts);
    expect(second).toMatchObject({ stop: "end", message: { text: "Blue.", toolRequests: [] } });
    expect(prompts[1].turns.at(-1).text).toContain("It is blue.");
  });

  it("requests nothing from a choice that was cut off", async () => {
    const reply = await ask(hello.messages, ['{"tool": "look", "argu…']);
    expect(reply).toMatchObject({ stop: "cut-off", message: { toolRequests: [] } });
  });
});
