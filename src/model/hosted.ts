import { addUsage, type Call, fault, NO_USAGE, ok, type Result } from "../core/call.js";
import type { Emit } from "../core/events.js";
import type { AssistantMessage, Model, ModelReply, ModelRequest } from "../core/model.js";
import type { Answer, Api, Endpoint, Quirk } from "./api.js";
import { type Failure, failureOf } from "./failure.js";
import { pause, Throttle } from "./throttle.js";

/** A rate limit clears by waiting, so it gets more tries than an outage, which should end a run within seconds. */
const ATTEMPTS = { limited: 6, passing: 3, rejected: 1 };
const FIRST_WAIT = 150;
const LONGEST_WAIT = 120_000;
const MAX_PAUSES = 5;

/** A model behind one of the hosted APIs, with the retries, pacing and accounting that they share. */
export function hostedModel(endpoint: Endpoint, api: Api, emit: Emit): Model {
  const { role, model: name } = endpoint;
  const throttle = new Throttle();
  let learned: Quirk[] = [];
  const warned = new Set<string>();

  function warnOnce(message: string): void {
    if (!warned.has(message)) emit({ type: "note", level: "warning", message });
    warned.add(message);
  }

  async function send(request: ModelRequest, quirks: Quirk[], call: Call): Promise<Answer | Failure> {
    // An SDK leaves its listener on the signal that it is given, so each request has its own.
    const own = new AbortController();
    const abort = () => own.abort();
    call.signal.addEventListener("abort", abort);
    let answer: Answer;
    try {
      answer = await api(quirks.includes("no-schema") ? withSchemaInWords(request) : request, quirks, own.signal);
    } catch (error) {
      return failureOf(error, endpoint);
    } finally {
      call.signal.removeEventListener("abort", abort);
    }
    call.meter.charge({ model: name, answered: answer.model, usage: answer.usage ?? NO_USAGE });
    if (!answer.usage) warnOnce(`The server of ${name} reports no usage, so its tokens and cost are not counted.`);
    if (answer.stop === "discard") return { kind: "passing", message: `${name} failed while writing its reply.` };
    return answer;
  }

  async function sendWithRetries(request: ModelRequest, call: Call): Promise<Result<Answer>> {
    let quirks = learned;
    for (let attempt = 1; ; attempt++) {
      const round = await throttle.enter(call.signal);
      if (round === null) return aborted();
      let outcome: Answer | Failure;
      try {
        const refusal = call.signal.aborted ? null : await call.meter.claim();
        if (refusal) return { ok: false, fault: refusal };
        if (call.signal.aborted) return aborted();
        outcome = await send(request, quirks, call);
        if (!("kind" in outcome)) {
          throttle.served();
          if (quirks.length > learned.length) learned = quirks;
          return ok(outcome);
        }
        const { kind, wait = 0 } = outcome;
        if (kind === "limited" && wait <= LONGEST_WAIT) {
          throttle.limited(round, wait);
          warnOnce(`${name} is rate limited, so fewer requests are sent at once.`);
        }
      } finally {
        throttle.leave();
      }

      const { kind, message, wait = 0 } = outcome;
      if (call.signal.aborted) return aborted();
      if (kind === "fatal") return fault("fatal", message);
      const quirk = kind === "rejected" && quirksFor(message, request).find((one) => !quirks.includes(one));
      if (quirk) quirks = [...quirks, quirk];
      else if (wait > LONGEST_WAIT) return fault("outage", `${message} It asks to wait ${Math.ceil(wait / 1000)} s.`);
      else if (attempt >= ATTEMPTS[kind]) return fault("outage", message);
      else await pause(Math.max(wait, FIRST_WAIT * 2 ** (attempt - 1) * (1 - Math.random() / 4)), call.signal);
    }
  }

  async function complete(given: ModelRequest, call: Call): Promise<Result<ModelReply>> {
    const tools = given.tools?.length ? given.tools : undefined;
    const request = { ...given, tools, maxTokens: role.maxTokens ?? given.maxTokens };
    let usage = NO_USAGE;
    let begun: AssistantMessage | undefined;
    for (let pauses = 0; ; pauses++) {
      const result = await sendWithRetries(
        begun ? { ...request, messages: [...given.messages, begun] } : request,
        call,
      );
      if (!result.ok) return result;
      const { stop, model = name } = result.value;
      const message = begun ? joined(begun, result.value.message) : result.value.message;
      usage = addUsage(usage, result.value.usage ?? NO_USAGE);
      if (stop !== "paused" && stop !== "discard") return ok({ message, stop, usage, model });
      if (pauses === MAX_PAUSES) return ok({ message, stop: "cut-off", usage, model });
      begun = message;
    }
  }

  return { name, small: false, complete, close: async () => endpoint.transport.close() };
}

function aborted(): Result<never> {
  return fault("aborted", "The call was ended before the model answered.");
}

/** What a rejection may be about. Servers word a refused schema in too many ways to match, so that is always tried. */
function quirksFor(message: string, request: ModelRequest): Quirk[] {
  if (message.includes("max_completion_tokens")) return ["max-completion-tokens"];
  if (/encrypted.content/i.test(message)) return ["no-encrypted-reasoning"];
  return request.schema ? ["no-schema"] : [];
}

function withSchemaInWords({ schema, ...request }: ModelRequest): ModelRequest {
  if (!schema) return request;
  const ask = `Reply with one JSON value that fits this schema, and nothing else:\n${JSON.stringify(schema)}`;
  return { ...request, system: `${request.system}\n\n${ask}`.trimStart() };
}

function joined(first: AssistantMessage, second: AssistantMessage): AssistantMessage {
  return {
    role: "assistant",
    text: first.text + second.text,
    toolRequests: [...first.toolRequests, ...second.toolRequests],
    raw: [first.raw, second.raw].flat(),
  };
}
