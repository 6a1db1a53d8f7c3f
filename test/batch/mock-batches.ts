import { APIS } from "../support/mock-apis.js";
import { complete, mockModel, send } from "../support/mock-model.js";

const UNRUN = {
  expired: { anthropic: "expired", openai: "batch_expired" },
  cancelled: { anthropic: "canceled", openai: "batch_cancelled" },
};

/**
 * The mock model with both vendors' batch APIs. In a batch, `answer` also gets `batch: true`, and may give
 * `{unrun: "expired" | "cancelled"}`, `{missing: true}`, or `{hang: true}` for an item that runs until it is cancelled.
 * No batch ends while `held` is set on the result. Results come back in reverse order.
 */
export async function mockBatches(answer) {
  const files = new Map();
  const state = { batches: [], files, held: false, intercept: () => null };
  let count = 0;
  const store = (text) => {
    files.set(`file-${++count}`, text);
    return `file-${count}`;
  };

  function create(api, given, more) {
    const items = given.map(({ custom_id, body }) => {
      const read = APIS[api].read(body);
      const request = { api, model: body.model, input: read.messages[0].text, ...read, body, batch: true };
      const reply = answer(request);
      return { custom_id, request, reply: typeof reply === "string" ? { text: reply } : reply };
    });
    state.batches.push({ id: `batch_${++count}`, api, items, cancelled: false, deleted: false, ...more });
    return state.batches.at(-1);
  }

  const hasEnded = (batch) => !state.held && (batch.cancelled || !batch.items.some(({ reply }) => reply.hang));

  function lineOf({ api }, { custom_id, request, reply }) {
    const unrun = UNRUN[reply.hang ? "cancelled" : reply.unrun];
    const error = { type: reply.status === 404 ? "not_found_error" : "api_error", message: "The mock failed." };
    const body = reply.status ? { type: "error", error } : APIS[api].write(complete(reply, request, custom_id));
    if (api !== "anthropic") {
      if (unrun) return { custom_id, response: null, error: { code: unrun.openai, message: "Not run." } };
      return { custom_id, response: { status_code: reply.status ?? 200, body }, error: null };
    }
    if (unrun) return { custom_id, result: { type: unrun.anthropic } };
    return {
      custom_id,
      result: reply.status ? { type: "errored", error: body } : { type: "succeeded", message: body },
    };
  }

  const linesOf = (batch) =>
    batch.items.flatMap((item) => (item.reply.missing ? [] : lineOf(batch, item))).toReversed();
  const jsonl = (lines) => lines.map((line) => `${JSON.stringify(line)}\n`).join("");

  function describe(batch) {
    const { id, api, cancelled, input_file_id } = batch;
    const ended = hasEnded(batch);
    if (api === "anthropic")
      return { id, processing_status: ended ? "ended" : cancelled ? "canceling" : "in_progress" };
    if (!ended) return { id, input_file_id, status: cancelled ? "cancelling" : "in_progress" };
    const fileOf = (good) => {
      const lines = linesOf(batch).filter((line) => (line.response?.status_code === 200) === good);
      return lines.length > 0 ? store(jsonl(lines)) : null;
    };
    batch.results ??= { output_file_id: fileOf(true), error_file_id: fileOf(false) };
    return { id, input_file_id, status: cancelled ? "cancelled" : "completed", ...batch.results };
  }

  async function route({ method, url, headers }, text) {
    const [kind, id, action] = url.replace(/^\/v1\/(messages\/)?|\?.*/g, "").split("/");
    if (kind === "files" && !id) {
      const form = await new Response(text, { headers: { "content-type": headers["content-type"] } }).formData();
      return form.get("purpose") === "batch" && { id: store(await form.get("file").text()) };
    }
    if (kind === "files") return method === "DELETE" ? { id, deleted: files.delete(id) } : files.get(id);
    if (!id) {
      const { requests, input_file_id, endpoint } = JSON.parse(text);
      if (requests) {
        const given = requests.map(({ custom_id, params }) => ({ custom_id, body: params }));
        return { id: create("anthropic", given, { headers }).id };
      }
      const lines = files.get(input_file_id).trim().split("\n").map(JSON.parse);
      if (!lines.every((line) => line.url === endpoint && line.method === "POST")) throw new Error("Bad line.");
      const api = { "/v1/responses": "responses", "/v1/chat/completions": "chat" }[endpoint];
      return { id: create(api, lines, { headers, input_file_id }).id };
    }
    const batch = state.batches.find((each) => each.id === id && !each.deleted);
    if (!batch) return null;
    if (action === "results") return jsonl(linesOf(batch));
    batch.cancelled ||= action === "cancel";
    batch.deleted ||= method === "DELETE";
    return describe(batch);
  }

  const mock = await mockModel(answer, {
    async other(incoming, response, text) {
      const given = state.intercept(incoming);
      const body = given ? null : await route(incoming, text);
      send(response, given || (body ? { status: 200, body } : { status: 404 }));
    },
  });
  return Object.assign(state, mock, { items: () => state.batches.flatMap(({ items }) => items) });
}
