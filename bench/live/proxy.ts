import { existsSync, readFileSync } from "node:fs";
import { createServer, request as httpRequest } from "node:http";
import { request as httpsRequest } from "node:https";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { json, text } from "node:stream/consumers";
import { messageOf } from "../../src/util/errors.js";
import { writeAtomic } from "../../src/util/files.js";
import { hashOf } from "../../src/util/hash.js";

type Body = Record<string, unknown>;
export interface Answer {
  message: { content: string | null };
  finish_reason: string;
  usage: { prompt_tokens: number; completion_tokens: number };
}
export type Source = (key: string, body: Body) => Promise<Answer>;

export interface Proxy {
  url: string;
  /** One key for each request, repeats included. */
  asked: string[];
  answers: Map<string, Answer>;
  close(): void;
}

/** A Chat Completions server on loopback that counts requests, and names each by a hash of what decides its answer. */
export async function startProxy(source: Source): Promise<Proxy> {
  const asked: string[] = [];
  const answers = new Map<string, Answer>();
  const server = createServer(async (request, response) => {
    response.setHeader("content-type", "application/json");
    try {
      const body = (await json(request)) as Body;
      const { model, messages, tools, response_format, temperature, max_tokens } = body;
      const key = hashOf({ messages, tools, response_format, temperature, max_tokens }).slice(0, 16);
      asked.push(key);
      const answer = await source(key, body);
      answers.set(key, answer);
      const { usage, ...choice } = answer;
      response.end(JSON.stringify({ model, choices: [choice], usage }));
    } catch (error) {
      response.writeHead(502).end(JSON.stringify({ error: { message: messageOf(error) } }));
    }
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const close = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`, asked, answers, close };
}

/**
 * Asks a real server, and keeps each answer in a folder. Every request is at temperature 0, so a repeat gets the kept
 * answer, and a stopped benchmark runs quickly up to where it was.
 */
export function keptIn(folder: string, url: string, apiKey?: string): Source {
  return async (key, body) => {
    const path = join(folder, `${key}.json`);
    if (existsSync(path)) return JSON.parse(readFileSync(path, "utf8"));
    const answer = await complete(url, body, apiKey);
    writeAtomic(path, JSON.stringify(answer));
    return answer;
  };
}

/** Not `fetch`, which gives up on a reply after five minutes. */
export function complete(url: string, body: Body, apiKey?: string): Promise<Answer> {
  const headers = { "content-type": "application/json", ...(apiKey && { authorization: `Bearer ${apiKey}` }) };
  const send = url.startsWith("https:") ? httpsRequest : httpRequest;
  return new Promise<[number | undefined, string]>((resolve, reject) => {
    send(`${url.replace(/\/$/, "")}/chat/completions`, { method: "POST", headers, agent: false }, (response) =>
      text(response).then((said) => resolve([response.statusCode, said]), reject),
    )
      .on("error", reject)
      .end(JSON.stringify(body));
  }).then(([status, said]) => {
    if (status !== 200) throw new Error(`${url} answered ${status}: ${said.slice(0, 300)}`);
    const { choices, usage } = JSON.parse(said);
    const { prompt_tokens = 0, completion_tokens = 0 } = usage ?? {};
    const [{ message, finish_reason }] = choices;
    return { message, finish_reason, usage: { prompt_tokens, completion_tokens } };
  });
}
