/** The value of a JSON text, or undefined where it is not JSON. */
export function jsonOrNothing(text: string): unknown {
  try {
    return JSON.parse(text.trim());
  } catch {
    return undefined;
  }
}
