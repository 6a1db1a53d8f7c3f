import type { Dispatcher } from "undici";
import { RatchetError } from "../util/errors.js";

/** To a proxy, these would mean its own machine. */
const THIS_MACHINE = "localhost,127.0.0.1,[::1]";

/** Routes by the proxy variables and NO_PROXY. Null when none is set, which spares loading undici. */
export function openProxy(): Promise<Dispatcher> | null {
  const [httpProxy, httpsProxy] = [proxyIn("HTTP_PROXY"), proxyIn("HTTPS_PROXY")];
  if (!httpProxy && !httpsProxy) return null;
  const exempt = settingOf("NO_PROXY");
  const noProxy = exempt === "*" ? exempt : `${exempt},${THIS_MACHINE}`;
  // The caller's signal is the only deadline. Plain HTTP is not tunnelled, since most proxies tunnel only to port 443.
  const options = { httpProxy, httpsProxy, noProxy, headersTimeout: 0, bodyTimeout: 0, proxyTunnel: false };
  return import("undici").then(({ EnvHttpProxyAgent }) => new EnvHttpProxyAgent(options));
}

/** All of `fetch`, through the proxy if there is one. */
export function proxiedFetch(): typeof fetch {
  const proxy = openProxy();
  // Node's types describe its own copy of undici, which takes this one's dispatcher all the same.
  return proxy ? async (url, init) => fetch(url, { ...init, dispatcher: (await proxy) as never }) : fetch;
}

/** undici throws a proxy's refusal as an abort, which the SDKs would report as a timeout. */
export function blameProxy(error: Error): never {
  const status = /^Proxy .*\((\d{3})\)/.exec(error.message)?.[1];
  if (!status) throw error;
  const message = `the proxy in HTTPS_PROXY or HTTP_PROXY answered ${status}`;
  throw Object.assign(new Error(message), { code: `PROXY_${status}` });
}

/** The value may hold a password, and is never shown. */
function proxyIn(variable: string): string {
  const url = settingOf(variable).replace(/^(?!\w+:\/\/)(?=.)/, "http://");
  if (!url || (/^(https?|socks5?):/i.test(url) && URL.canParse(url))) return url;
  throw new RatchetError("input", `${variable} is not the URL of a proxy.`, { fix: "Write it as http://host:port." });
}

function settingOf(variable: string): string {
  return (process.env[variable.toLowerCase()] || process.env[variable] || "").trim();
}
