import type { Emit } from "../core/events.js";

/** The first Ctrl-C stops the run and seals what it has. A second leaves at once; finished trials are on disk either way. */
export function onInterrupt(
  emit: Emit,
  message = "Stopping. Run the command again with --resume to go on.",
): AbortSignal {
  const controller = new AbortController();
  let first = 0;
  const interrupt = (): void => {
    // npm passes on a Ctrl-C that the terminal has already sent us.
    if (controller.signal.aborted && Date.now() - first > 500) process.exit(3);
    if (controller.signal.aborted) return;
    first = Date.now();
    emit({ type: "note", level: "warning", message });
    controller.abort();
  };
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, interrupt);
  return controller.signal;
}
