import { createServer } from "node:http";
import { APIS } from "./mock-apis.js";

const PATHS = { "/chat/completions": "chat", "/responses": "responses", "/messages": "anthropic" };

/**
 * A model server on loopback that speaks Chat Completions, Responses and Anthropic Messages, streamed or not.
 *
 * `answer` may be async. It gets `{api, model, system, input, messages: [{role, text}], tools, body, headers}`, where
 * `input` is the first user text and a role is `user`, `assistant` or `tool`. It returns one of:
 * - a string;
 * - `{text?, toolCalls?: [{name, args}], stop?, model?, usage?}`, where `stop` is `end`, `tools`, `cut-off`, `refusal`
 *   or the API's own word, and `usage` is part of `{input, output, cacheRead, cacheWrite}`;
 * - `{status, headers?, body?}`, sent as it is;
 * - `{hang: true}` for no reply, `{hang: "body"}` for one that never ends, `{cutOff: true}` for a dropped connection.
 *
 * `url` is a baseUrl for `openai`, and `origin` one for `anthropic`. With `record: false`, `requests` stays empty.
 * `other(incoming, response, text)` serves any other path; mock-batches.ts uses it.
 */
export async function mockModel(answer, { record = true, other } = {}) {
  const requests = [];
  let count = 0;

  async function serve(incoming, response, text) {
    const path = incoming.url.split("?")[0];
    const api = Object.entries(PATHS).find(([ending]) => path.endsWith(ending))?.[1];
    if (!api && other) return other(incoming, response, text);
    if (!api || incoming.method !== "POST") return send(response, { status: 404 });

    const body = JSON.parse(text);
    const read = APIS[api].read(body);
    const input = read.messages.find((message) => message.role === "user")?.text ?? "";
    const request = { api, path, model: body.model, input, ...read, body, headers: incoming.headers };
    if (record) requests.push(request);
    const id = ++count;

    const given = await answer(request);
    const reply = typeof given === "string" ? { text: given } : given;
    if (reply.status) return send(response, reply);
    if (reply.hang === true) return;

    const document = APIS[api].write(complete(reply, request, id));
    const payload = body.stream ? APIS[api].events(document).map(frame).join("") : JSON.stringify(document);
    response.setHeader("content-type", body.stream ? "text/event-stream" : "application/json");
    if (!reply.hang && !reply.cutOff) return response.end(payload);
    response.write(payload.slice(0, payload.length / 2), () => reply.cutOff && response.destroy());
  }

  const server = createServer((incoming, response) => {
    const chunks = [];
    incoming.on("data", (chunk) => chunks.push(chunk));
    incoming.on("end", () =>
      serve(incoming, response, Buffer.concat(chunks).toString()).catch((error) =>
        send(response, { status: 500, body: { error: { message: `The mock threw: ${error.stack}` } } }),
      ),
    );
  });
  await new Promise((resolve) => server.listen({ port: 0, host: "127.0.0.1", backlog: 4096 }, resolve));
  const origin = `http://127.0.0.1:${server.address().port}`;

  return {
    url: `${origin}/v1`,
    origin,
    requests,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

export function complete(reply, request, id) {
  const text = reply.text ?? "";
  const toolCalls = (reply.toolCalls ?? []).map((call, index) => ({ id: `call_${id}_${index}`, args: {}, ...call }));
  const asked = request.messages.reduce((sum, message) => sum + message.text.length, request.system.length);
  const said = text.length + (reply.toolCalls ? JSON.stringify(reply.toolCalls).length : 0);
  return {
    id,
    text,
    toolCalls,
    model: reply.model ?? request.model,
    stop: reply.stop ?? (toolCalls.length ? "tools" : "end"),
    usage: { input: Math.ceil(asked / 4), output: Math.ceil(said / 4), cacheRead: 0, cacheWrite: 0, ...reply.usage },
  };
}

export function send(response, { status, headers, body = { error: { message: `The mock answered ${status}.` } } }) {
  response.writeHead(status, { "content-type": "application/json", ...headers });
  response.end(typeof body === "string" ? body : JSON.stringify(body));
}

function frame(event) {
  const data = typeof event === "string" ? event : JSON.stringify(event);
  return `${event.type ? `event: ${event.type}\n` : ""}data: ${data}\n\n`;
}
