import { type ErrorKind, RatchetError } from "../util/errors.js";

/** An error whose words an agent may read. Any other may quote a held-out case, or count them. */
export class OpenError extends Error {
  readonly kind: ErrorKind;

  constructor(kind: ErrorKind, message: string) {
    super(message);
    this.kind = kind;
  }
}

/** For work that reads no suite and runs no trial. */
export async function openly<T>(work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw error instanceof RatchetError ? new OpenError(error.kind, error.message) : error;
  }
}

const CLOSED = {
  input: "A suite, the config or the model's set-up has a problem.",
  refused: "Ratchet refused this.",
  incomplete: "This could not be done now. The budget may be too small, the model out of reach, or another run busy.",
  internal: "Ratchet met an unexpected fault.",
};

export function toldOf(error: unknown): { kind: keyof typeof CLOSED; message: string } {
  if (error instanceof OpenError) return { kind: error.kind, message: error.message };
  const kind = error instanceof RatchetError ? error.kind : "internal";
  const next = "The details are for the owner, who sees them with `ratchet doctor` or the same command in a terminal.";
  return { kind, message: `${CLOSED[kind]} ${next}` };
}
