import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { codeOf, messageOf, RatchetError } from "../util/errors.js";
import { createApp, type Service } from "./app.js";

/** Serves until the service's signal fires. `closed` then waits for the runs in flight to seal what they have. */
export async function listen(service: Service, port: number): Promise<{ url: string; closed: Promise<void> }> {
  const { host, signal } = service;
  const app = createApp(service);
  const inFlight = new Set<Promise<unknown>>();
  const answer = getRequestListener(app.fetch, { overrideGlobalObjects: false });
  const server = createServer((request, response) => {
    const work = answer(request, response).finally(() => inFlight.delete(work));
    inFlight.add(work);
  });
  try {
    await once(server.listen(port, host), "listening");
  } catch (cause) {
    const why = codeOf(cause) === "EADDRINUSE" ? "the port is in use" : messageOf(cause);
    throw new RatchetError("input", `Cannot listen on ${host}, port ${port}: ${why}.`, {
      cause,
      fix: "Choose another --port or --host. Port 0 takes any free one.",
    });
  }
  const url = `http://${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`;

  async function closeWhenStopped(): Promise<void> {
    if (!signal.aborted) await once(signal, "abort");
    server.close();
    await Promise.allSettled(inFlight);
    server.closeAllConnections();
  }
  return { url, closed: closeWhenStopped() };
}
