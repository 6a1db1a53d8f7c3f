import { addUsage, type Call, fault, NO_USAGE, ok, type Result } from "../core/call.js";
import type { Emit } from "../core/events.js";
import type { AssistantMessage, Model, ModelReply, ModelRequest } from "../core/model.js";
import { offTheClock } from "../util/deadline.js";
import { type Answer, type Api, type Endpoint, refusalOf } from "./api.js";
import { type Failure, failureOf, PATIENCE_MS } from "./failure.js";
import { adapted, type Quirk, quirkFor } from "./quirks.js";
import { joinThoughts, ranOutMessage, ranOutThinking } from "./thinking.js";
import { backoff, pause, Throttle } from "./throttle.js";
import { withPlainSchema } from "./tool-schema.js";

/** For a failure that waiting is not known to mend. An outage should end a run within seconds. */
const ATTEMPTS = 3;
const MAX_PAUSES = 5;

/** A model behind one of the hosted APIs, with the retries, pacing and accounting that they share. */
export function hostedModel(endpoint: Endpoint, api: Api, emit: Emit): Model {
  const { role, model: name } = endpoint;
  const throttle = new Throttle();
  const learned = new Set<Quirk>();
  const warned = new Set<string>();

  function warnOnce(about: string, message: string): void {
    if (!warned.has(about)) emit({ type: "note", level: "warning", message });
    warned.add(about);
  }

  async function send(request: ModelRequest, quirks: Quirk[], call: Call): Promise<Answer | Failure> {
    // An SDK leaves its listener on the signal that it is given, so each request has its own.
    const own = new AbortController();
    const abort = () => own.abort();
    call.signal.addEventListener("abort", abort);
    let answer: Answer;
    try {
      answer = await api(adapted(request, quirks), quirks, own.signal);
    } catch (error) {
      const failure = failureOf(error, endpoint);
      if (failure.kind !== "refusal") return failure;
      answer = refusalOf(failure.message);
    } finally {
      call.signal.removeEventListener("abort", abort);
    }
    const { model: answered, usage, usd, stop } = answer;
    call.meter.charge({ model: name, answered, usage: usage ?? NO_USAGE, usd });
    if (!usage) warnOnce("usage", `The server of ${name} reports no usage, so its tokens and cost are not counted.`);
    if (stop === "discard") return { kind: "passing", message: `${name} failed while writing its reply.` };
    const unusable = answer.unusable ?? (ranOutThinking(answer) && ranOutMessage(name));
    return unusable ? { kind: "rejected", message: unusable } : answer;
  }

  /** One try, in its turn. */
  async function sendPaced(request: ModelRequest, quirks: Quirk[], call: Call): Promise<Result<Answer | Failure>> {
    const round = await offTheClock(call.signal, throttle.enter(call.signal));
    if (round === null) return aborted();
    try {
      const refusal = call.signal.aborted ? null : await call.meter.claim();
      if (refusal) return { ok: false, fault: refusal };
      if (call.signal.aborted) return aborted();
      const outcome = await send(request, quirks, call);
      if (!("kind" in outcome)) throttle.served();
      else if (call.signal.aborted) return aborted();
      else if (outcome.kind === "limited") throttle.limited(round, outcome.wait ?? 0);
      return ok(outcome);
    } finally {
      throttle.leave();
    }
  }

  async function sendWithRetries(request: ModelRequest, call: Call): Promise<Result<Answer>> {
    const trying: Quirk[] = [];
    const tries = { limited: 0, passing: 0 };
    let limitedSince: number | undefined;
    for (;;) {
      const quirks = [...learned, ...trying];
      const sent = await sendPaced(request, quirks, call);
      if (!sent.ok) return sent;
      if (!("kind" in sent.value)) {
        for (const quirk of trying) learned.add(quirk);
        return ok(sent.value);
      }
      const { kind, message, status, wait = 0 } = sent.value;
      const quirk = quirkFor(sent.value, request, endpoint);
      if (quirk && !quirks.includes(quirk)) trying.push(quirk);
      else if (kind === "fatal" || kind === "quota") return fault(kind, message);
      else if (kind === "limited") {
        warnOnce(kind, `${name} is rate limited or overloaded, so Ratchet waits and slows down. ${message}`);
        limitedSince ??= performance.now();
        if (Math.max(performance.now() - limitedSince, throttle.refusedFor) > PATIENCE_MS) {
          return fault("outage", `No answer came in ${PATIENCE_MS / 60_000} minutes of trying. ${message}`);
        }
        await offTheClock(call.signal, pause(Math.max(wait, backoff(tries.limited++)), call.signal));
      } else if (kind === "passing" && tries.passing + 1 < ATTEMPTS) {
        await offTheClock(call.signal, pause(Math.max(wait, backoff(tries.passing++)), call.signal));
      } else {
        // Only the owner can mend an answer that came and was of no use, so it is said at once.
        if (kind === "rejected" && !status) warnOnce("unusable", message);
        return fault("outage", message);
      }
    }
  }

  async function complete(given: ModelRequest, call: Call): Promise<Result<ModelReply>> {
    const tools = given.tools?.length ? given.tools.map(withPlainSchema) : undefined;
    const request = { ...given, tools, maxTokens: role.maxTokens ?? given.maxTokens };
    let usage = NO_USAGE;
    let thinking: string | undefined;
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
      thinking = joinThoughts([thinking, result.value.thinking]) || undefined;
      if (stop !== "paused" && stop !== "discard") return ok({ message, thinking, stop, usage, model });
      if (pauses === MAX_PAUSES) return ok({ message, thinking, stop: "cut-off", usage, model });
      begun = message;
    }
  }

  return { name, small: role.small ?? false, complete, close: async () => endpoint.transport.close() };
}

function aborted(): Result<never> {
  return fault("aborted", "The call was ended before the model answered.");
}

function joined(first: AssistantMessage, second: AssistantMessage): AssistantMessage {
  return {
    role: "assistant",
    text: first.text + second.text,
    toolRequests: [...first.toolRequests, ...second.toolRequests],
    raw: [first.raw, second.raw].flat(),
  };
}
