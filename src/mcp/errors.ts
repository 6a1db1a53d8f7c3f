import { type ErrorKind, RatchetError } from "../util/errors.js";

/** An error whose words an agent may read. Any other may quote a held-out case, or count them. */
export class AgentSafeError extends Error {
  readonly kind: ErrorKind;

  constructor(kind: ErrorKind, message: string) {
    super(message);
    this.kind = kind;
  }
}

/** For work that reads no suite and runs no trial. */
export async function withSafeErrors<T>(work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw error instanceof RatchetError ? new AgentSafeError(error.kind, error.message) : error;
  }
}

const WITHHELD = {
  input: "A suite, the config or the model's set-up has a problem.",
  refused: "Ratchet refused this.",
  incomplete: "This could not be done now. The budget may be too small, the model out of reach, or another run busy.",
  internal: "Ratchet met an unexpected fault.",
};

export function errorForAgent(error: unknown): { kind: keyof typeof WITHHELD; message: string } {
  if (error instanceof AgentSafeError) return { kind: error.kind, message: error.message };
  const kind = error instanceof RatchetError ? error.kind : "internal";
  const next = "The details are for the owner, who sees them with `ratchet doctor` or the same command in a terminal.";
  return { kind, message: `${WITHHELD[kind]} ${next}` };
}
