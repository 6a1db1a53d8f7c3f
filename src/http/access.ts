import { timingSafeEqual } from "node:crypto";
import { isIP } from "node:net";
import { sha256 } from "../util/hash.js";

export interface Access {
  /** The address that the server is bound to. */
  host: string;
  /** Further names that it is reached by, such as a proxy's. */
  allowHosts: string[];
  token: string;
}

const LOOPBACK = ["127.0.0.1", "::1", "localhost"];

/** Whether only this machine can reach the server, so that reading needs no token. */
export function isPrivate({ host, allowHosts }: Access): boolean {
  return LOOPBACK.includes(host) && allowHosts.length === 0;
}

/** Why a request may come from another site's page, which can aim at our address or point its own name at it. */
export function whyCrossSite(access: Access, request: Request): string | null {
  const host = (request.headers.get("host") ?? new URL(request.url).host).toLowerCase();
  const name = host.replace(/:\d+$/, "").replace(/^\[(.*)\]$/, "$1");
  const names = [...LOOPBACK, access.host, ...access.allowHosts].map((each) => each.toLowerCase());
  const onEveryAddress = access.host === "0.0.0.0" || access.host === "::";
  if (!names.includes(name) && !(onEveryAddress && isIP(name))) {
    return "This server does not answer to that Host. Name it with --allow-host.";
  }
  const origin = request.headers.get("origin")?.toLowerCase();
  const isOwn = origin === undefined || origin === `http://${host}` || origin === `https://${host}`;
  return isOwn ? null : "Requests from another origin are refused.";
}

/** A browser can only send the token as a password. It would send it unasked from then on, so that opens only GET. */
export function hasToken({ token }: Access, request: Request): boolean {
  const [, scheme = "", value = ""] = /^(\w+) +(.+)$/.exec(request.headers.get("authorization") ?? "") ?? [];
  const isToken = (given: string): boolean => timingSafeEqual(Buffer.from(sha256(given)), Buffer.from(sha256(token)));
  if (scheme.toLowerCase() === "bearer") return isToken(value);
  const password = Buffer.from(value, "base64")
    .toString()
    .replace(/^[^:]*:/, "");
  return scheme.toLowerCase() === "basic" && request.method === "GET" && isToken(password);
}
