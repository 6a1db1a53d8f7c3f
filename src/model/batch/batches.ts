import { fault, ok, type Result } from "../../core/call.js";
import type { Role } from "../../core/config.js";
import type { Emit } from "../../core/events.js";
import type { ModelRequest } from "../../core/model.js";
import { type Answer, type Endpoint, refusalOf } from "../api.js";
import { failureOf } from "../failure.js";
import { apiOf, destinationOf } from "../open.js";
import { proxiedFetch } from "../proxy.js";
import { pause } from "../throttle.js";
import type { Transport } from "../transport.js";
import type { BatchItem, BatchService, Ending } from "./service.js";

const FIRST_POLL = 100;
const LONGEST_POLL = 30_000;
const POLL_AFTER_CANCEL = 500;
const REQUEST_MS = 600_000;
const REMOVE_MS = 10_000;
const LIMITED_ATTEMPTS = 6;

/** `stop` cancels a batch. `abandon`, which follows it, ends the wait for what the batch had finished. */
export interface BatchSignals {
  stop: AbortSignal;
  abandon: AbortSignal;
}

/** Uploads and downloads need all of `fetch`. As everywhere, no redirect is followed. */
function wholeTransport(): Transport {
  const send = proxiedFetch();
  return {
    fetch: (url, init) => {
      const signal = AbortSignal.any([AbortSignal.timeout(REQUEST_MS), ...(init?.signal ? [init.signal] : [])]);
      return send(url, { ...init, signal, redirect: "manual" });
    },
    close() {},
  };
}

/** A hosted model's batch API. It claims and charges nothing itself, and never throws for a provider's failure. */
export class Batches {
  private constructor(
    private readonly endpoint: Endpoint,
    private readonly service: BatchService,
    private readonly emit: Emit,
  ) {}

  static async open(role: Role, emit: Emit): Promise<Batches> {
    const endpoint = { ...destinationOf(role), transport: wholeTransport() };
    const api = apiOf(role);
    const service =
      api === "anthropic"
        ? (await import("./anthropic.js")).anthropicBatches(endpoint)
        : (await import("./openai.js")).openaiBatches(endpoint, api);
    return new Batches(endpoint, service, emit);
  }

  get model(): string {
    return this.endpoint.model;
  }

  bodyOf(request: ModelRequest): object {
    return this.service.bodyOf({ ...request, maxTokens: this.endpoint.role.maxTokens });
  }

  /** Only a rate limit is tried again. After any other failure the batch may exist, and would be paid for twice. */
  async submit(items: BatchItem[], { stop, abandon }: BatchSignals): Promise<Result<string>> {
    for (let attempt = 1; !stop.aborted; attempt++) {
      try {
        const id = await this.service.submit(items, own(abandon));
        return typeof id === "string" ? ok(id) : fault("fatal", this.#noApi());
      } catch (error) {
        if (abandon.aborted) break;
        if (isUnknown(error)) return fault("fatal", this.#noApi());
        const { kind, message, wait = 1000 * 2 ** attempt } = failureOf(error, this.endpoint);
        if (kind !== "limited" || attempt === LIMITED_ATTEMPTS) return faultOf(kind, message);
        await pause(wait, stop);
      }
    }
    return fault("aborted", "The run was stopped.");
  }

  /** Waits for the batch to end, and gives each item's result by its id. A fault means that it is still out there. */
  async collect(batch: string, { stop, abandon }: BatchSignals): Promise<Result<(id: string) => Result<Answer>>> {
    let cancelled = false;
    let warned = false;
    for (let wait = FIRST_POLL; !abandon.aborted; wait = Math.min(1.5 * wait, LONGEST_POLL)) {
      await (stop.aborted ? pause(POLL_AFTER_CANCEL, abandon) : pause(wait, stop));
      if (stop.aborted && !cancelled) {
        cancelled = await this.service.cancel(batch, own(abandon)).then(
          () => true,
          () => false,
        );
      }
      try {
        const ended = await this.service.collect(batch, own(abandon));
        if (ended) return ok((id) => this.#resultOf(ended.endings.get(id) ?? ended.rest));
      } catch (error) {
        if (isUnknown(error)) return ok(() => fault("outage", `The provider no longer has the batch ${batch}.`));
        const { kind, message } = failureOf(error, this.endpoint);
        if (kind === "fatal") return fault(kind, message);
        if (!warned && !abandon.aborted) this.#warn(`${message} Still waiting for the batch ${batch}.`);
        warned = true;
      }
    }
    const state = cancelled ? "is being cancelled" : "could not be cancelled";
    this.#warn(`The batch ${batch} ${state}. --resume collects what it has finished.`);
    return fault("aborted", "The run was stopped.");
  }

  async remove(batch: string): Promise<void> {
    await this.service.remove(batch, AbortSignal.timeout(REMOVE_MS)).catch((error) => {
      if (!isUnknown(error)) this.#warn(`The batch ${batch} could not be deleted at the provider.`);
    });
  }

  #resultOf(ending: Ending | undefined): Result<Answer> {
    if (!ending) return fault("outage", "The batch ended with no result for this request.");
    if ("unrun" in ending) return fault("outage", `The batch ${ending.unrun} before this request was run.`);
    try {
      if ("error" in ending) throw ending.error;
      return ok(this.service.read(ending.body));
    } catch (error) {
      const { kind, message } = failureOf(error, this.endpoint);
      return kind === "refusal" ? ok(refusalOf(message)) : faultOf(kind, message);
    }
  }

  #noApi(): string {
    return `${new URL(this.endpoint.url).host} has no batch API. Run the command without --batch.`;
  }

  #warn(message: string): void {
    this.emit({ type: "note", level: "warning", message });
  }
}

/** An SDK leaves its listener on the signal that it is given. */
function own(signal: AbortSignal): AbortSignal {
  return AbortSignal.any([signal]);
}

function isUnknown(error: unknown): boolean {
  return [404, 405].includes((error as { status?: number }).status ?? 0);
}

function faultOf(kind: string, message: string): Result<never> {
  return fault(kind === "fatal" || kind === "quota" ? kind : "outage", message);
}
