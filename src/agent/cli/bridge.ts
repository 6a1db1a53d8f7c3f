import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";

/** `request.url` is what follows the route's own address. */
export type Route = (request: IncomingMessage, response: ServerResponse) => unknown;

/** One trial's server on loopback, through which its CLI reaches the model, the suite's tools and the sandbox. */
export interface Bridge {
  /** The address holds a secret, so that no other program on the machine can spend the key or run a tool. */
  url(name: string): string;
  serve(name: string, route: Route): string;
  close(): void;
}

export async function openBridge(): Promise<Bridge> {
  const secret = randomBytes(16).toString("hex");
  const routes = new Map<string, Route>();
  const server = createServer(async (request, response) => {
    const [, given, name = "", rest] = /^\/(\w+)\/(\w+)([/?].*)?$/.exec(request.url ?? "") ?? [];
    const route = given === secret && routes.get(name);
    if (!route) return response.writeHead(404).end();
    request.url = rest ?? "/";
    try {
      await route(request, response);
    } catch {
      // The CLI went away in the middle of a request, or will report the broken connection itself.
      response.destroy();
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = (name: string) => `http://127.0.0.1:${(server.address() as AddressInfo).port}/${secret}/${name}`;
  return {
    url,
    serve(name, route) {
      routes.set(name, route);
      return url(name);
    },
    close: () => server.close().closeAllConnections(),
  };
}

/** Fires when the reply is over, or when its client has stopped waiting. */
export function whenClosed(response: ServerResponse): AbortSignal {
  const controller = new AbortController();
  response.once("close", () => controller.abort());
  return controller.signal;
}
