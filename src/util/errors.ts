/** `refused` exits with 1, `input` with 2 and `incomplete` with 3. */
export type ErrorKind = "refused" | "input" | "incomplete";

export interface ErrorDetails {
  /** Relative to the repository. */
  file?: string;
  line?: number;
  /** What to do about it, as a sentence. */
  fix?: string;
  cause?: unknown;
}

/** A problem that the user can act on. Anything else that is thrown is a fault of ours or of the machine. */
export class RatchetError extends Error {
  override readonly name = "RatchetError";
  readonly kind: ErrorKind;
  /** The message without its place and its fix. */
  readonly problem: string;
  readonly file: string | undefined;
  readonly line: number | undefined;
  readonly fix: string | undefined;

  constructor(kind: ErrorKind, problem: string, { file, line, fix, cause }: ErrorDetails = {}) {
    const place = file ? `${file}${line ? `:${line}` : ""}: ` : "";
    super(`${place}${problem}${fix ? ` ${fix}` : ""}`, { cause });
    this.kind = kind;
    this.problem = problem;
    this.file = file;
    this.line = line;
    this.fix = fix;
  }
}

/** For `catch`: handles a problem that the user can act on, and lets every other error through. */
export function onProblem<T>(handle: (problem: RatchetError) => T): (error: unknown) => T {
  return (error) => {
    if (error instanceof RatchetError) return handle(error);
    throw error;
  };
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The system's code for an error, such as ENOENT. */
export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | null)?.code;
}

/** An error as `--json` and HTTP give it. */
export function errorFields(error: unknown): {
  kind: ErrorKind | "internal";
  message: string;
  file?: string;
  line?: number;
} {
  const known = error instanceof RatchetError ? error : undefined;
  return { kind: known?.kind ?? "internal", message: messageOf(error), file: known?.file, line: known?.line };
}
