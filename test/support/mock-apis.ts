// For each API that the mock speaks: how to read a request, write a reply, and split that reply into events.

const textOf = (content) =>
  typeof content === "string" ? content : (content ?? []).flatMap((part) => part.text ?? []).join("\n");
const argumentsOf = ({ args }) => (typeof args === "string" ? args : JSON.stringify(args));
const isSystem = ({ role }) => role === "system" || role === "developer";
const promptTokens = (usage) => usage.input + usage.cacheRead + usage.cacheWrite;
const cacheDetails = (usage) => ({ cached_tokens: usage.cacheRead, cache_write_tokens: usage.cacheWrite });

function split(system, messages, tools) {
  return {
    system: [system, ...messages.filter(isSystem).map(({ text }) => text)].filter(Boolean).join("\n"),
    messages: messages.filter((message) => !isSystem(message)),
    tools,
  };
}

const chat = {
  read: (body) =>
    split(
      "",
      body.messages.map(({ role, content }) => ({ role, text: textOf(content) })),
      (body.tools ?? []).map((tool) => tool.function.name),
    ),

  write({ id, text, toolCalls, model, stop, usage }) {
    const calls = toolCalls.map((call) => ({
      id: call.id,
      type: "function",
      function: { name: call.name, arguments: argumentsOf(call) },
    }));
    const message = { role: "assistant", content: text || null, ...(calls.length && { tool_calls: calls }) };
    const stops = { end: "stop", tools: "tool_calls", "cut-off": "length", refusal: "content_filter" };
    return {
      id: `chat_${id}`,
      object: "chat.completion",
      created: 0,
      model,
      choices: [{ index: 0, message, finish_reason: stops[stop] ?? stop }],
      usage: {
        prompt_tokens: promptTokens(usage),
        completion_tokens: usage.output,
        total_tokens: promptTokens(usage) + usage.output,
        prompt_tokens_details: cacheDetails(usage),
      },
    };
  },

  events({ choices: [{ message, finish_reason }], usage, ...rest }) {
    const chunk = { ...rest, object: "chat.completion.chunk" };
    const delta = { ...message, tool_calls: message.tool_calls?.map((call, index) => ({ index, ...call })) };
    return [
      { ...chunk, choices: [{ index: 0, delta, finish_reason: null }] },
      { ...chunk, choices: [{ index: 0, delta: {}, finish_reason }], usage },
      "[DONE]",
    ];
  },
};

const responses = {
  read(body) {
    const items = typeof body.input === "string" ? [{ role: "user", content: body.input }] : body.input;
    const messages = [];
    for (const item of items) {
      if (item.type?.endsWith("_output")) messages.push({ role: "tool", text: textOf(item.output) });
      else if (item.role && item.content) messages.push({ role: item.role, text: textOf(item.content) });
      else if (item.type?.endsWith("_call") && messages.at(-1)?.role !== "assistant") {
        messages.push({ role: "assistant", text: "" });
      }
    }
    const tools = (body.tools ?? []).flatMap((tool) => tool.tools ?? tool).map((tool) => tool.name ?? tool.type);
    return split(body.instructions, messages, tools);
  },

  // A call may name a `namespace`, or give free-form `input` in place of `args`.
  write({ id, text, toolCalls, model, stop, usage }) {
    const part = stop === "refusal" ? { type: "refusal", refusal: text } : { type: "output_text", text };
    const message = { type: "message", id: `msg_${id}`, role: "assistant", status: "completed", content: [part] };
    const calls = toolCalls.map((call) => ({
      id: `item_${call.id}`,
      call_id: call.id,
      name: call.name,
      namespace: call.namespace,
      ...(call.input === undefined
        ? { type: "function_call", arguments: argumentsOf(call) }
        : { type: "custom_tool_call", input: call.input }),
    }));
    const statuses = { end: "completed", tools: "completed", refusal: "completed", "cut-off": "incomplete" };
    return {
      id: `resp_${id}`,
      object: "response",
      model,
      status: statuses[stop] ?? stop,
      incomplete_details: stop === "cut-off" ? { reason: "max_output_tokens" } : null,
      output: [...(text || !calls.length ? [message] : []), ...calls],
      usage: {
        input_tokens: promptTokens(usage),
        input_tokens_details: cacheDetails(usage),
        output_tokens: usage.output,
        output_tokens_details: { reasoning_tokens: 0 },
        total_tokens: promptTokens(usage) + usage.output,
      },
    };
  },

  events: (response) => [
    { type: "response.created", response: { ...response, status: "in_progress", output: [], usage: null } },
    ...response.output.flatMap((item, output_index) => [
      { type: "response.output_item.added", output_index, item },
      { type: "response.output_item.done", output_index, item },
    ]),
    { type: `response.${response.status}`, response },
  ],
};

const anthropic = {
  read(body) {
    const messages = body.messages.flatMap(({ role, content }) => {
      const results = typeof content === "string" ? [] : content.filter((block) => block.type === "tool_result");
      const text = textOf(content);
      return [
        ...results.map((block) => ({ role: "tool", text: textOf(block.content) })),
        ...(text || !results.length ? [{ role, text }] : []),
      ];
    });
    const tools = (body.tools ?? []).map((tool) => tool.name);
    return split(textOf(body.system), messages, tools);
  },

  write: ({ id, text, toolCalls, model, stop, usage }) => ({
    id: `msg_${id}`,
    type: "message",
    role: "assistant",
    model,
    content: [
      ...(text ? [{ type: "text", text }] : []),
      ...toolCalls.map((call) => ({ type: "tool_use", id: call.id, name: call.name, input: call.args })),
    ],
    stop_reason: { end: "end_turn", tools: "tool_use", "cut-off": "max_tokens" }[stop] ?? stop,
    stop_sequence: null,
    usage: {
      input_tokens: usage.input,
      output_tokens: usage.output,
      cache_read_input_tokens: usage.cacheRead,
      cache_creation_input_tokens: usage.cacheWrite,
    },
  }),

  events: (message) => [
    {
      type: "message_start",
      message: { ...message, content: [], stop_reason: null, usage: { ...message.usage, output_tokens: 0 } },
    },
    ...message.content.flatMap((block, index) => {
      const [empty, delta] =
        block.type === "text"
          ? [{ text: "" }, { type: "text_delta", text: block.text }]
          : [{ input: {} }, { type: "input_json_delta", partial_json: argumentsOf({ args: block.input }) }];
      return [
        { type: "content_block_start", index, content_block: { ...block, ...empty } },
        { type: "content_block_delta", index, delta },
        { type: "content_block_stop", index },
      ];
    }),
    { type: "message_delta", delta: { stop_reason: message.stop_reason, stop_sequence: null }, usage: message.usage },
    { type: "message_stop" },
  ],
};

export const APIS = { chat, responses, anthropic };
