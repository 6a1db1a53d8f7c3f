import type { Cell } from "../project/subject.js";
import type { Side } from "../run/side.js";

/** Why a trial of these cells was an error, as a sentence. Empty if none was. */
export function firstError(side: Side, cells: Cell[]): string[] {
  const error = cells.flatMap((cell) => side.trials(cell)).find((trial) => trial.error)?.error;
  return error ? [`The first error: ${error.message}`] : [];
}
