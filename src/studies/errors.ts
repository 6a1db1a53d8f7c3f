import type { Cell } from "../project/under-test.js";
import type { Variant } from "../run/variant.js";

/** Why a trial of these cells was an error, as a sentence. Empty if none was. */
export function firstError(variant: Variant, cells: Cell[]): string[] {
  const error = cells.flatMap((cell) => variant.trials(cell)).find((trial) => trial.error)?.error;
  return error ? [`The first error: ${error.message}`] : [];
}
