// Writes version 3 of GGUF, llama.cpp's file format. Everything is little-endian.

const ALIGNMENT = 32;
/** A Q8_0 block is one half-precision scale and this many signed bytes. */
const BLOCK = 32;
const VALUE_TYPE = { uint32: 4, int32: 5, float32: 6, bool: 7, string: 8, array: 9 };
const TENSOR_TYPE = { f32: 0, q8: 8 };

/** A bare number is an unsigned integer. */
export type Metadata = Record<string, number | { float: number } | boolean | string | string[] | Int32Array>;

/** `shape` is outermost first, as in safetensors. */
export interface TensorShape {
  name: string;
  shape: number[];
}

export function header(metadata: Metadata, tensors: TensorShape[]): Buffer {
  const entries = Object.entries(metadata);
  const parts: Uint8Array[] = [Buffer.from("GGUF"), uint32(3), uint64(tensors.length), uint64(entries.length)];
  for (const [key, value] of entries) parts.push(string(key), typed(value));
  let offset = 0;
  for (const { name, shape } of tensors) {
    const type = isQuantised(shape) ? TENSOR_TYPE.q8 : TENSOR_TYPE.f32;
    parts.push(string(name), uint32(shape.length), ...shape.toReversed().map(uint64), uint32(type), uint64(offset));
    offset += storedSize(shape);
  }
  const bytes = Buffer.concat(parts);
  return Buffer.concat([bytes], aligned(bytes.length));
}

/** A tensor's bytes with their padding: Q8_0 for a matrix whose rows fill whole blocks, otherwise F32. */
export function tensorData(values: Float32Array, shape: number[]): Buffer {
  const bytes = Buffer.alloc(storedSize(shape));
  if (!isQuantised(shape)) {
    bytes.set(new Uint8Array(values.buffer, values.byteOffset, values.byteLength));
    return bytes;
  }
  for (let start = 0, at = 0; start < values.length; start += BLOCK) {
    let largest = 0;
    for (let i = start; i < start + BLOCK; i++) largest = Math.max(largest, Math.abs(values[i] as number));
    at = bytes.writeUInt16LE(toHalf(largest / 127), at);
    const inverse = largest ? 127 / largest : 0;
    // The offset makes truncation round, which is much faster than Math.round. A byte wraps to two's complement.
    for (let i = start; i < start + BLOCK; i++) bytes[at++] = ((values[i] as number) * inverse + 256.5) | 0;
  }
  return bytes;
}

const isQuantised = (shape: number[]) => shape.length === 2 && (shape[1] as number) % BLOCK === 0;
const aligned = (size: number) => Math.ceil(size / ALIGNMENT) * ALIGNMENT;

function storedSize(shape: number[]): number {
  const count = shape.reduce((a, b) => a * b, 1);
  return aligned(isQuantised(shape) ? (count / BLOCK) * (BLOCK + 2) : count * 4);
}

const single = new Float32Array(1);
const singleBits = new Uint32Array(single.buffer);

/** For a value that is not negative. Node 20 has no Float16Array. */
function toHalf(value: number): number {
  if (value < 2 ** -14) return Math.round(value * 2 ** 24);
  single[0] = value;
  return Math.min(0x7bff, (((singleBits[0] as number) + 0x1000) >>> 13) - ((127 - 15) << 10));
}

function typed(value: Metadata[string]): Buffer {
  const tagged = (type: number, ...rest: Uint8Array[]) => Buffer.concat([uint32(type), ...rest]);
  const array = (type: number, length: number, items: Uint8Array) =>
    tagged(VALUE_TYPE.array, uint32(type), uint64(length), items);
  if (typeof value === "number") return tagged(VALUE_TYPE.uint32, uint32(value));
  if (typeof value === "boolean") return tagged(VALUE_TYPE.bool, Buffer.of(Number(value)));
  if (typeof value === "string") return tagged(VALUE_TYPE.string, string(value));
  if (Array.isArray(value)) return array(VALUE_TYPE.string, value.length, Buffer.concat(value.map(string)));
  if (value instanceof Int32Array) return array(VALUE_TYPE.int32, value.length, new Uint8Array(value.buffer));
  return tagged(VALUE_TYPE.float32, new Uint8Array(Float32Array.of(value.float).buffer));
}

const uint32 = (value: number): Uint8Array => new Uint8Array(Uint32Array.of(value).buffer);
const uint64 = (value: number): Uint8Array => new Uint8Array(BigUint64Array.of(BigInt(value)).buffer);

function string(text: string): Buffer {
  return Buffer.concat([uint64(Buffer.byteLength(text)), Buffer.from(text)]);
}
