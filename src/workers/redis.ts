// Everything that Ratchet names in Redis, and how it connects.
import { setTimeout as sleep } from "node:timers/promises";
import { Redis, type RedisOptions } from "ioredis";
import { codeOf, messageOf, RatchetError } from "../util/errors.js";
import { oneLine } from "../util/text.js";

const PASSWORD_VARIABLE = "RATCHET_QUEUE_PASSWORD";
const CONNECT_MS = 5000;
const RECONNECT_MS = 250;
const RUN_KEY = /^ratchet:(run-[0-9a-f]{16}):/;

export interface Address {
  /** Without the user and the password. Only this form is ever shown. */
  shown: string;
  options: Pick<RedisOptions, "host" | "port" | "username" | "password" | "tls"> & { db: number };
}

/** A mistyped address may still hold a password, so no error quotes it. */
export function readAddress(text: string): Address {
  try {
    const { protocol, host, hostname, port, username, password, pathname, search, hash } = new URL(text);
    if (!/^rediss?:$/.test(protocol) || !host || search || hash || !/^(\/\d{0,5})?$/.test(pathname)) throw new Error();
    return {
      shown: `${protocol}//${host}${pathname}`,
      options: {
        host: hostname.replace(/^\[|\]$/g, ""),
        port: Number(port || 6379),
        db: Number(pathname.slice(1)),
        username: decodeURIComponent(username) || undefined,
        password: decodeURIComponent(password) || process.env[PASSWORD_VARIABLE] || undefined,
        // Hosted services route by the name in the handshake, which must not be an IP address.
        tls: protocol === "rediss:" ? { servername: /^[\d.]+$|:/.test(hostname) ? undefined : hostname } : undefined,
      },
    };
  } catch {
    throw new RatchetError("input", "The queue's address cannot be read.", {
      fix: `Write redis://host:port or rediss://host:port, with an optional /database. Put a password in ${PASSWORD_VARIABLE}.`,
    });
  }
}

/** Once made, a connection mends itself. While it is down, commands fail at once, unless `more` says otherwise. */
export async function connect({ shown, options }: Address, more: RedisOptions = {}): Promise<Redis> {
  const redis = new Redis({
    ...options,
    lazyConnect: true,
    connectTimeout: CONNECT_MS,
    disconnectTimeout: 100,
    enableOfflineQueue: false,
    maxRetriesPerRequest: 0,
    retryStrategy: () => RECONNECT_MS,
    ...more,
  } as RedisOptions & { replyMapping?: undefined });
  let cause: unknown;
  redis.on("error", (error) => {
    cause ??= error;
  });
  const connected = redis.connect().then(
    () => true,
    () => false,
  );
  if ((await within(CONNECT_MS, connected)) && !cause) return redis;
  redis.disconnect();
  const said = cause
    ? oneLine(messageOf(cause) || (codeOf(cause) ?? ""), 200).replace(/\.$/, "")
    : "it does not answer";
  const fix = /NOAUTH|WRONGPASS|AUTH/.test(said)
    ? `Put its password in ${PASSWORD_VARIABLE}, or in the address.`
    : "Check the address, and that the server is running.";
  const { password } = options;
  const safe = password ? said.replaceAll(password, "[password]") : said;
  throw new RatchetError(isRefusal(cause) ? "input" : "incomplete", `Redis at ${shown} cannot be used: ${safe}.`, {
    fix,
  });
}

/** Whether Redis answered with an error, as opposed to being out of reach. */
export function isRefusal(error: unknown): boolean {
  return error instanceof Error && error.name === "ReplyError";
}

/** One connection to speak on and one that hears `channels`. */
export async function openLine(address: Address, channels: string[]): Promise<{ redis: Redis; listener: Redis }> {
  const redis = await connect(address);
  let listener: Redis | undefined;
  try {
    listener = await connect(address);
    await listener.subscribe(...channels);
    return { redis, listener };
  } catch (error) {
    redis.disconnect();
    listener?.disconnect();
    if (error instanceof RatchetError) throw error;
    throw new RatchetError("input", `Redis at ${address.shown} refuses a subscription: ${messageOf(error)}.`);
  }
}

/** Channels are common to all of a server's databases, so the name holds ours. */
export function channelOf({ options }: Address, listener: string): string {
  return `ratchet:${options.db}:${listener}`;
}

export const ALL_WORKERS = "workers";

/** Each run has a BullMQ queue of its own, so a worker reads only the runs that it can serve. */
export const QUEUE_OPTIONS = { prefix: "ratchet", skipVersionCheck: true };

export function contentKey(run: string): string {
  return `ratchet:${run}:content`;
}

export async function isHeard(redis: Redis, channel: string): Promise<boolean> {
  const [, listeners] = (await redis.pubsub("NUMSUB", channel)) as [string, number];
  return listeners > 0;
}

/** Removes the keys of `ended`, and those of every run whose coordinator is gone. */
export async function removeEnded(redis: Redis, address: Address, ended?: string): Promise<void> {
  for await (const keys of redis.scanStream({ match: "ratchet:run-*", count: 1000 }) as AsyncIterable<string[]>) {
    const runOf = (key: string) => RUN_KEY.exec(key)?.[1] ?? [];
    for (const run of new Set(keys.flatMap(runOf))) {
      if (run !== ended && (await isHeard(redis, channelOf(address, run)))) continue;
      await redis.unlink(keys.filter((key) => runOf(key) === run));
    }
  }
}

/** Gives undefined for work that fails or takes too long, as anything may that needs Redis. */
export async function within<T>(milliseconds: number, work: Promise<T>): Promise<T | undefined> {
  const over = new AbortController();
  try {
    return await Promise.race([work, sleep(milliseconds, undefined, over)]);
  } catch {
    return undefined;
  } finally {
    over.abort();
  }
}
