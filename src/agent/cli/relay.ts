import http, { type IncomingMessage, type OutgoingHttpHeaders, type ServerResponse } from "node:http";
import https from "node:https";
import { buffer, text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import type { Fault, Meter } from "../../core/call.js";
import type { Destination } from "../../model/api.js";
import { failureOf } from "../../model/failure.js";
import { withoutKey } from "../../model/key.js";
import { jsonOrNothing } from "../../util/json.js";
import { type Route, whenClosed } from "./bridge.js";
import { type Reply, readReply } from "./reply.js";

const MODEL_CALL = /\/(messages|responses|responses\/compact)(\?|$)/;
const NOT_PASSED_ON = /^(host|connection|keep-alive|transfer-encoding|content-length|accept-encoding)$/;
const STOPPED = JSON.stringify({ type: "error", error: { type: "invalid_request_error", message: "Run stopped." } });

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
  readonly #bodies: Buffer[][] = [];
  #calls = 0;
  #mayRefresh: boolean;

  constructor(
    private readonly destination: Destination,
    private readonly meter: Meter,
    private readonly maxTurns: number,
  ) {
    this.#mayRefresh = destination.role.login === true;
  }

  replies(): Reply[] {
    return this.#bodies.map((chunks) => readReply(Buffer.concat(chunks).toString()));
  }

  readonly route: Route = async (request, response) => {
    const closed = whenClosed(response);
    const body = await buffer(request);
    const isCall = request.method === "POST" && MODEL_CALL.test(request.url ?? "");
    if (isCall) this.lastRequest = body;
    const refusal = isCall && !this.stopped ? await this.#admit() : null;
    this.stopped ??= refusal;
    if (this.stopped) return refuse(response);

    let answer: IncomingMessage;
    try {
      answer = await this.#send(request, body, closed);
    } catch (error) {
      if (isCall) this.#fail(error);
      return this.stopped ? refuse(response) : response.writeHead(502).end();
    }

    const status = answer.statusCode ?? 502;
    if (status < 300) {
      if (isCall) this.#keep(answer);
      return pipeline(answer, response.writeHead(status, passedOn(answer)));
    }
    const said = withoutKey(await text(answer), this.destination.key);
    const headers = { get: (name: string) => answer.headers[name] ?? null };
    // A login's token expires, and the CLI renews it when it sees a 401.
    if (status === 401 && isCall && this.#mayRefresh) this.#mayRefresh = false;
    else if (isCall) this.#fail({ status, headers, message: said, error: jsonOrNothing(said) });
    return this.stopped || status < 400 ? refuse(response) : response.writeHead(status, passedOn(answer)).end(said);
  };

  async #admit(): Promise<Fault | "limit" | null> {
    if (this.#turns() >= this.maxTurns) return "limit";
    // The first call was claimed before the CLI started.
    return this.#calls++ === 0 ? null : this.meter.claim();
  }

  #send(request: IncomingMessage, body: Buffer, signal: AbortSignal): Promise<IncomingMessage> {
    const { url, key, role } = this.destination;
    const headers = passedOn(request);
    for (const name of role.login ? [] : ["x-api-key", "authorization"]) {
      if (key && name in headers) headers[name] = name === "authorization" ? `Bearer ${key.value}` : key.value;
      else delete headers[name];
    }
    const target = new URL(url.replace(/\/+$/, "") + request.url);
    return new Promise((resolve, reject) => {
      const protocol = target.protocol === "https:" ? https : http;
      protocol.request(target, { method: request.method, headers, signal }, resolve).on("error", reject).end(body);
    });
  }

  #keep(answer: IncomingMessage): void {
    const chunks: Buffer[] = [];
    this.#bodies.push(chunks);
    this.failure = null;
    answer.on("data", (chunk: Buffer) => chunks.push(chunk));
  }

  /** A stream that broke off is no turn: counting it would make an outage the agent's failure. */
  #turns(): number {
    if (this.#bodies.length < this.maxTurns) return this.#bodies.length;
    return this.replies().filter((reply) => reply.whole).length;
  }

  #fail(error: unknown): void {
    const { kind, message } = failureOf(error, this.destination);
    this.failure = message;
    if (kind === "fatal") this.stopped ??= { kind, message };
  }
}

/** Both CLIs give up on a 400, and then write out what they did so far. */
function refuse(response: ServerResponse): void {
  response.writeHead(400, { "content-type": "application/json", "x-should-retry": "false" }).end(STOPPED);
}

function passedOn({ headers }: IncomingMessage): OutgoingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !NOT_PASSED_ON.test(name)));
}
