import http, { type IncomingMessage } from "node:http";
import https from "node:https";

const MAX_REPLY_BYTES = 32 * 1024 * 1024;

export interface Transport {
  fetch(url: string | URL | Request, init?: RequestInit): Promise<Response>;
  close(): void;
}

/**
 * The part of `fetch` that the SDKs need for JSON, at a fraction of its CPU. It resolves only once the body is whole,
 * so the signal also ends a stalled body. It follows no redirect, so a key goes to one host.
 */
export function openTransport(baseUrl: string): Transport {
  const protocol = new URL(baseUrl).protocol === "https:" ? https : http;
  // The timeout closes idle sockets before most servers would; it does not touch a request in flight.
  const agent = new protocol.Agent({ keepAlive: true, timeout: 4000 });
  return {
    fetch: (url, { method, headers, body, signal } = {}) =>
      new Promise((resolve, reject) => {
        const options = { method, agent, headers: Object.fromEntries(headers as Headers) };
        const request = protocol.request(String(url), options, (response) => {
          const chunks: Buffer[] = [];
          let size = 0;
          response.on("data", (chunk: Buffer) => {
            chunks.push(chunk);
            size += chunk.length;
            if (size > MAX_REPLY_BYTES) request.destroy(new Error("the reply does not end"));
          });
          response.on("error", () => reject(new Error("the connection closed in the middle of the reply")));
          response.on("end", () => resolve(responseOf(String(url), response, Buffer.concat(chunks).toString())));
        });
        request.on("error", reject);
        signal?.addEventListener("abort", () => request.destroy(new Error("aborted")));
        request.end(body);
      }),
    close: () => agent.destroy(),
  };
}

/** Not a real Response, whose web stream is where the CPU goes. */
function responseOf(url: string, { statusCode: status = 0, headers }: IncomingMessage, text: string): Response {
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
