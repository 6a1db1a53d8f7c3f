import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { LimitFunction } from "p-limit";
import { Config } from "../core/config.js";
import type { Emit } from "../core/events.js";
import { poolFor, unrun } from "../trial/pool.js";
import { redactor } from "../trial/redact.js";
import { Roles } from "../trial/roles.js";
import { type Bench, runTrial, type TrialResult, type TrialSpec } from "../trial/trial.js";
import { type Files, writeFiles } from "../util/files.js";
import type { Sandbox } from "../workspace/sandbox.js";
import type { RunSettings } from "./run-settings.js";
import type { TakenTrial } from "./taken-trial.js";

/** Redis hangs up on a listener that falls 32 MB behind. */
const MAX_RESULT_CHARS = 8 * 2 ** 20;
/** A shorter password would match ordinary words. */
const SHORTEST_SECRET = 8;

/** Where a worker runs one run's trials: its agent, its judge, and a folder that stands in for the repository. */
export class TrialHost {
  readonly #root = realpathSync(mkdtempSync(join(tmpdir(), "ratchet-worker-")));
  readonly #written = new Set<string>();
  readonly #closing = new AbortController();
  readonly #roles: Roles;
  readonly #redact: <T>(value: T) => T;
  #opened: Promise<{ bench: Bench; pool: LimitFunction }> | undefined;

  constructor(
    terms: RunSettings,
    sandbox: Sandbox,
    private readonly worker: { emit: Emit; slots: LimitFunction; password: string | undefined },
  ) {
    const config = Config.parse(terms.config);
    this.#roles = new Roles(config, { root: this.#root, emit: worker.emit, signal: this.#closing.signal }, sandbox);
    this.#redact = redactor(config);
  }

  /** Throws if this machine cannot play the roles, as when it lacks a key. */
  async open(code: Files[]): Promise<(spec: TrialSpec, taken: TakenTrial) => Promise<TrialResult>> {
    for (const [path, file] of code.flatMap(Object.entries)) {
      if (!this.#written.has(path)) writeFiles(this.#root, { [path]: file });
      this.#written.add(path);
    }
    const { slots } = this.worker;
    this.#opened ??= this.#roles.bench().then((bench) => ({ bench, pool: poolFor(bench, slots.concurrency) }));
    const { bench, pool } = await this.#opened;
    return (spec, taken) => pool(() => slots(async () => this.#fitToSend(await runTaken(bench, spec, taken))));
  }

  /** Ends a download that is holding trials up. */
  interrupt(): void {
    this.#closing.abort();
  }

  async close(): Promise<void> {
    const opened = await this.#opened?.catch(() => undefined);
    await opened?.bench.agent.close();
    await this.#roles.close();
    rmSync(this.#root, { recursive: true, force: true, maxRetries: 3 });
  }

  /** The coordinator does not know this machine's keys, and a program may have printed them. */
  #fitToSend(result: TrialResult): TrialResult {
    const { password = "" } = this.worker;
    const text = JSON.stringify(this.#redact(result), (_key, value) => {
      if (typeof value !== "string") return value;
      const plain = value.replaceAll(this.#root, ".");
      return password.length < SHORTEST_SECRET ? plain : plain.replaceAll(password, "[redacted]");
    });
    if (text.length <= MAX_RESULT_CHARS) return JSON.parse(text);
    return unrun({ kind: "outage", message: "The transcript is over 8 MB, which is too large for the queue." });
  }
}

async function runTaken(bench: Bench, spec: TrialSpec, taken: TakenTrial): Promise<TrialResult> {
  const refusal = await taken.reserve();
  return refusal ? unrun(refusal) : runTrial(bench, spec, { signal: taken.signal, meter: taken });
}
