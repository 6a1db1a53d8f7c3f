import { open, readdir, stat } from "node:fs/promises";
import { basename, join } from "node:path";
import { z } from "zod";
import { RatchetError } from "../../util/errors.js";

const MAX_HEADER = 100_000_000;

const Entry = z.object({
  dtype: z.string(),
  shape: z.array(z.int().positive()),
  data_offsets: z.tuple([z.int().nonnegative(), z.int().nonnegative()]),
});

export interface StoredTensor {
  name: string;
  dtype: string;
  shape: number[];
  path: string;
  start: number;
  length: number;
}

const WIDTH: Record<string, number> = { F32: 4, F16: 2, BF16: 2 };

export function isWeightsFile(name: string): boolean {
  return /^model(-\d+-of-\d+)?\.safetensors$/.test(name);
}

export async function listTensors(folder: string): Promise<StoredTensor[]> {
  const names = (await readdir(folder)).filter(isWeightsFile).sort();
  return (await Promise.all(names.map((name) => readHeader(join(folder, name))))).flat();
}

export async function readTensor({ name, dtype, shape, path, start, length }: StoredTensor): Promise<Float32Array> {
  const width = WIDTH[dtype];
  if (!width) {
    throw new RatchetError("input", `The tensor ${name} is ${dtype}, and only F32, F16 and BF16 can be converted.`, {
      fix: "Use a GGUF build of this model.",
    });
  }
  if (length !== shape.reduce((a, b) => a * b, width)) throw damaged(path);
  const { buffer } = await readRange(path, start, length);
  if (dtype === "F32") return new Float32Array(buffer);

  const table = dtype === "F16" ? halves() : null;
  const narrow = new Uint16Array(buffer);
  const wide = new Uint32Array(narrow.length);
  for (let i = 0; i < narrow.length; i++) {
    const bits = narrow[i] as number;
    wide[i] = table ? (table[bits] as number) : bits << 16;
  }
  return new Float32Array(wide.buffer);
}

/** The single-precision bits of every half-precision number. */
function halves(): Uint32Array {
  const values = new Float32Array(0x10000).map((_, bits) => {
    const exponent = (bits >> 10) & 0x1f;
    const fraction = (bits & 0x3ff) / 1024;
    return (bits >> 15 ? -1 : 1) * (exponent ? (1 + fraction) * 2 ** (exponent - 15) : fraction * 2 ** -14);
  });
  return new Uint32Array(values.buffer);
}

async function readHeader(path: string): Promise<StoredTensor[]> {
  const { size } = await stat(path);
  const headerSize = Number((await readRange(path, 0, 8)).readBigUInt64LE());
  if (headerSize > Math.min(MAX_HEADER, size)) throw damaged(path);
  try {
    const { __metadata__, ...entries } = JSON.parse((await readRange(path, 8, headerSize)).toString());
    return Object.entries(z.record(z.string(), Entry).parse(entries)).map(([name, entry]) => {
      const [from, to] = entry.data_offsets;
      if (to < from || 8 + headerSize + to > size) throw damaged(path);
      return { name, dtype: entry.dtype, shape: entry.shape, path, start: 8 + headerSize + from, length: to - from };
    });
  } catch {
    throw damaged(path);
  }
}

async function readRange(path: string, start: number, length: number): Promise<Buffer> {
  const bytes = Buffer.allocUnsafeSlow(length);
  const handle = await open(path);
  try {
    for (let done = 0; done < length; ) {
      const { bytesRead } = await handle.read(bytes, done, Math.min(length - done, 2 ** 30), start + done);
      if (!bytesRead) throw damaged(path);
      done += bytesRead;
    }
    return bytes;
  } finally {
    await handle.close();
  }
}

function damaged(path: string): RatchetError {
  return new RatchetError("input", `${basename(path)} is not a whole safetensors file.`, { fix: "Download it again." });
}
