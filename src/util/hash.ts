import { hash } from "node:crypto";

export function sha256(data: string | Uint8Array): string {
  return hash("sha256", data);
}

/** JSON with sorted keys, so that equal values give equal text. */
export function canonical(value: unknown): string {
  return JSON.stringify(value, (_key, item: unknown) => {
    if (!item || typeof item !== "object" || Array.isArray(item)) return item;
    const keys = Object.keys(item);
    if (keys.every((key, index) => index === 0 || (keys[index - 1] as string) < key)) return item;
    return Object.fromEntries(keys.sort().map((key) => [key, (item as Record<string, unknown>)[key]]));
  });
}

export function hashOf(value: unknown): string {
  return sha256(canonical(value));
}

/** An order that is the same in every locale. */
export function byCodeUnit(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** A hash as it is shown to people. */
export function short(value: string): string {
  return value.slice(0, 8);
}
