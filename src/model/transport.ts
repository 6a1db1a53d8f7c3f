import http, { type IncomingHttpHeaders, type OutgoingHttpHeaders } from "node:http";
import https from "node:https";
import type { Readable } from "node:stream";
import { blameProxy, openProxy } from "./proxy.js";

const MAX_REPLY_BYTES = 32 * 1024 * 1024;

export interface Transport {
  fetch(url: string | URL | Request, init?: RequestInit): Promise<Response>;
  close(): void;
}

interface Outgoing {
  method?: string;
  headers: OutgoingHttpHeaders;
  body?: string | Buffer;
  signal?: AbortSignal;
}

export interface Incoming {
  status: number;
  headers: IncomingHttpHeaders;
  body: Readable;
}

/**
 * `fetch` is the part of it that the SDKs need for JSON, at a fraction of its CPU. It resolves only once the body is
 * whole, so the signal also ends a stalled body. `send` gives the body as it comes. Neither follows a redirect, so a key
 * goes to one host.
 */
export function openTransport(
  baseUrl: string,
): Transport & { send(url: string, request: Outgoing): Promise<Incoming> } {
  const protocol = new URL(baseUrl).protocol === "https:" ? https : http;
  // The timeout closes idle sockets before most servers would; it does not touch a request in flight.
  const agent = new protocol.Agent({ keepAlive: true, timeout: 4000 });
  const proxy = openProxy();

  function direct(url: string, { body, ...options }: Outgoing): Promise<Incoming> {
    return new Promise((resolve, reject) => {
      protocol
        .request(url, { ...options, agent }, (reply) =>
          resolve({ status: reply.statusCode ?? 0, headers: reply.headers, body: reply }),
        )
        .on("error", reject)
        .end(body);
    });
  }

  async function send(url: string, request: Outgoing): Promise<Incoming> {
    if (!proxy) return direct(url, request);
    const { origin, pathname, search } = new URL(url);
    const { method = "GET", headers, body, signal } = request;
    const options = { origin, path: pathname + search, method, headers: headers as IncomingHttpHeaders, body, signal };
    const reply = await (await proxy).request(options).catch(blameProxy);
    return { status: reply.statusCode, headers: reply.headers, body: reply.body };
  }

  return {
    send,
    async fetch(url, { method, headers, body, signal } = {}) {
      const request = { method, headers: Object.fromEntries(headers as Headers), body, signal } as Outgoing;
      const reply = await send(String(url), request);
      return responseOf(String(url), reply, await textOf(reply.body));
    },
    close() {
      agent.destroy();
      void proxy?.then((dispatcher) => dispatcher.destroy());
    },
  };
}

function textOf(body: Readable): Promise<string> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    body.on("data", (chunk: Buffer) => {
      chunks.push(chunk);
      size += chunk.length;
      if (size <= MAX_REPLY_BYTES) return;
      reject(new Error("the reply does not end"));
      body.destroy();
    });
    body.on("error", () => reject(new Error("the connection closed in the middle of the reply")));
    body.on("end", () => resolve(Buffer.concat(chunks).toString()));
  });
}

/** Not a real Response, whose web stream is where the CPU goes. */
function responseOf(url: string, { status, headers }: Incoming, text: string): Response {
  // Some compatible servers label their JSON as text.
  const known = new Map(Object.entries({ ...headers, "content-type": "application/json" }));
  return {
    url,
    status,
    ok: status >= 200 && status < 300,
    headers: { get: (name: string) => known.get(name) ?? null, entries: () => known.entries() },
    text: async () => text,
    json: async () => JSON.parse(text),
  } as unknown as Response;
}
