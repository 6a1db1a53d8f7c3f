import type { IncomingHttpHeaders, IncomingMessage, OutgoingHttpHeaders, ServerResponse } from "node:http";
import { buffer, text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import type { Call, Fault } from "../../core/call.js";
import type { Destination } from "../../model/api.js";
import { type Failure, failureOf, PATIENCE_MS } from "../../model/failure.js";
import { withoutSecrets } from "../../model/key.js";
import { backoff, pause, type Throttle } from "../../model/throttle.js";
import type { Incoming, openTransport } from "../../model/transport.js";
import { offTheClock } from "../../util/deadline.js";
import { jsonOrNothing } from "../../util/json.js";
import { type Route, whenClosed } from "./bridge.js";
import { type Reply, readReply } from "./reply.js";

const MODEL_CALL = /\/(messages|responses|responses\/compact)(\?|$)/;
const NOT_PASSED_ON = /^(host|connection|keep-alive|transfer-encoding|content-length|accept-encoding)$/;
const STOPPED = JSON.stringify({ type: "error", error: { type: "invalid_request_error", message: "Run stopped." } });

/** The way to the model, which all of an agent's trials share. */
interface Upstream extends Destination {
  transport: ReturnType<typeof openTransport>;
  throttle: Throttle;
}

/** A reply on its way, or one that failed with its text. */
type Outcome = { answer: Incoming } | { status: number; headers: IncomingHttpHeaders; said: string; failure: Failure };

/**
 * Stands between a CLI and its model. Each call is claimed from the meter before it leaves, and the key is added here,
 * so the CLI never holds it.
 */
export class Relay {
  /** Why no more calls are let through. */
  stopped: Fault | "limit" | null = null;
  /** Why the latest call failed, if it did. */
  failure: string | null = null;
  /** The latest model call, which holds the conversation so far. */
  lastRequest: Buffer = Buffer.alloc(0);
  #bodies: Buffer[][] = [];
  #prepaid = false;
  #mayRefresh: boolean;

  constructor(
    private readonly upstream: Upstream,
    private readonly call: Call,
    private readonly maxTurns: number,
  ) {
    this.#mayRefresh = upstream.role.login === true;
  }

  /** Starts a turn of the user's. Its first call is claimed now, so that no CLI starts once the budget is spent. */
  async begin(): Promise<Fault | null> {
    this.#bodies = [];
    this.#prepaid = true;
    return this.call.meter.claim();
  }

  /** Those of the present turn. */
  replies(): Reply[] {
    return this.#bodies.map((chunks) => readReply(Buffer.concat(chunks).toString()));
  }

  readonly route: Route = async (request, response) => {
    const closed = whenClosed(response);
    const body = await buffer(request);
    const isCall = request.method === "POST" && MODEL_CALL.test(request.url ?? "");
    if (isCall) this.lastRequest = body;
    const send = () => this.#send(request, body, closed);
    const outcome = this.stopped ? null : await (isCall ? this.#callModel(send, closed) : send());
    if (!outcome || this.stopped) return refuse(response);
    if ("answer" in outcome) {
      const { status, headers, body } = outcome.answer;
      if (isCall) this.#keep(outcome.answer);
      return pipeline(body, response.writeHead(status, passedOn(headers)));
    }
    const { status, headers, said } = outcome;
    return status < 400 ? refuse(response) : response.writeHead(status, passedOn(headers)).end(said);
  };

  /** A CLI gives up on an overload within seconds, so that is waited out here, off the trial's clock. */
  async #callModel(send: () => Promise<Outcome>, closed: AbortSignal): Promise<Outcome | null> {
    const { throttle } = this.upstream;
    const started = performance.now();
    for (let tries = 0; ; tries++) {
      const round = await offTheClock(this.call.signal, throttle.enter(closed));
      if (round === null) return null;
      const outcome = await this.#admit()
        .then((admitted) => (admitted ? send() : null))
        .finally(() => throttle.leave());
      if (!outcome) return null;
      if ("answer" in outcome) {
        throttle.served();
        return outcome;
      }
      const { kind, message, wait = 0 } = outcome.failure;
      // A login's token expires, and the CLI renews it when it sees a 401.
      if (outcome.status === 401 && this.#mayRefresh) {
        this.#mayRefresh = false;
        return outcome;
      }
      this.failure = message;
      if (kind === "fatal" || kind === "quota") this.stopped ??= { kind, message };
      if (kind !== "limited") return outcome;
      throttle.limited(round, wait);
      if (Math.max(performance.now() - started, throttle.refusedFor) > PATIENCE_MS) {
        this.stopped ??= { kind: "outage", message };
        return outcome;
      }
      await offTheClock(this.call.signal, pause(Math.max(wait, backoff(tries)), closed));
    }
  }

  async #admit(): Promise<boolean> {
    const prepaid = this.#prepaid;
    this.#prepaid = false;
    const refusal = this.#turns() >= this.maxTurns ? "limit" : prepaid ? null : await this.call.meter.claim();
    this.stopped ??= refusal;
    return !this.stopped;
  }

  async #send(request: IncomingMessage, body: Buffer, signal: AbortSignal): Promise<Outcome> {
    const { url, key, role, transport } = this.upstream;
    const headers = passedOn(request.headers);
    for (const name of role.login ? [] : ["x-api-key", "authorization"]) {
      if (key && name in headers) headers[name] = name === "authorization" ? `Bearer ${key.value}` : key.value;
      else delete headers[name];
    }
    const outgoing = { method: request.method, headers: { ...headers, ...this.upstream.headers }, body, signal };
    try {
      const answer = await transport.send(url.replace(/\/+$/, "") + request.url, outgoing);
      if (answer.status < 300) return { answer };
      const said = withoutSecrets(await text(answer.body), this.upstream);
      const error = { status: answer.status, headers: waitsIn(answer), message: said, error: jsonOrNothing(said) };
      return { status: answer.status, headers: answer.headers, said, failure: failureOf(error, this.upstream) };
    } catch (error) {
      return { status: 502, headers: {}, said: "", failure: failureOf(error, this.upstream) };
    }
  }

  #keep({ body }: Incoming): void {
    const chunks: Buffer[] = [];
    this.#bodies.push(chunks);
    this.failure = null;
    body.on("data", (chunk: Buffer) => chunks.push(chunk));
  }

  /** A stream that broke off is no turn: counting it would make an outage the agent's failure. */
  #turns(): number {
    if (this.#bodies.length < this.maxTurns) return this.#bodies.length;
    return this.replies().filter((reply) => reply.whole).length;
  }
}

/** The reply's headers, with the end of a Claude subscription's limit given as the time to try again. */
function waitsIn({ headers }: Incoming) {
  const reset =
    headers["anthropic-ratelimit-unified-status"] === "rejected" && headers["anthropic-ratelimit-unified-reset"];
  const all = { ...headers, ...(reset && { "retry-after": new Date(Number(reset) * 1000).toUTCString() }) };
  return { get: (name: string) => (all as IncomingHttpHeaders)[name] ?? null };
}

/** Both CLIs give up on a 400, and then write out what they did so far. */
function refuse(response: ServerResponse): void {
  response.writeHead(400, { "content-type": "application/json", "x-should-retry": "false" }).end(STOPPED);
}

function passedOn(headers: IncomingHttpHeaders): OutgoingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !NOT_PASSED_ON.test(name)));
}
