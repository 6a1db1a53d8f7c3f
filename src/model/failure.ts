import { z } from "zod";
import { codeOf, messageOf } from "../util/errors.js";
import { oneLine, printable } from "../util/text.js";
import type { Destination } from "./api.js";
import { withoutSecrets } from "./key.js";

export interface Failure {
  /**
   * `fatal` and `quota` concern every request. `rejected`: this one cannot work as it is. `refusal`: a filter turned it
   * down for what it says. `limited` (a rate limit or an overload) clears by waiting, and `passing` may.
   */
  kind: "fatal" | "quota" | "rejected" | "refusal" | "limited" | "passing";
  message: string;
  status?: number;
  /** Milliseconds, where the server says how long to wait. */
  wait?: number;
}

/** How long a provider that turns requests away is waited for. */
export const PATIENCE_MS = 600_000;

/** What both SDKs throw for a status outside 2xx. */
interface StatusError extends Error {
  status: number;
  headers: Headers;
  error?: unknown;
}

const FILTERED =
  /content[_ ](filter|policy|management)|ResponsibleAIPolicy|(was|been) flagged|flagged_input|prompt injection|data_inspection_failed|cyber_policy/i;
const ALLOWANCE = /PerDay|per.day|regain access|usage_limit_reached|"resets_at"/i;
const TOO_LARGE = /request too large|weight_exceeds_budget|can only afford/i;
const SOON = /PerMinute|in_flight_budget/;
const BUSY = /overload|capacity|unavailable|loading|slow.down|demand|busy|try again/i;
const NO_CREDIT =
  /insufficient[_ ](quota|credit|balance|funds)|credit balance|billing[_ ](error|hard)|(usage|spend|budget) limit|budget_exceeded|exceeded your current quota/i;
const NO_MODEL =
  /model_not_found|(invalid|unknown|unsupported) model|not a valid model|model .{0,80}(not found|not exist)/i;
const BAD_KEY = /invalid[_ -](x-)?api[_ -]key|api key not valid|valid api key|incorrect api key/i;
const NO_TOOLS = /does not support tools|support tool use|requires --(jinja|enable-auto-tool-choice)/i;
export const NEEDS_RESPONSES = /tools.*(\/responses|not supported.*\/chat\/completions)/i;

export function failureOf(error: unknown, endpoint: Destination): Failure {
  const who = `${endpoint.model} at ${new URL(endpoint.url).host}`;
  const quote = (text: string) => printable(oneLine(withoutSecrets(text, endpoint), 300));

  if (error instanceof SyntaxError) return { kind: "passing", message: `${who} sent a reply that is not whole JSON.` };
  if (error instanceof z.ZodError) {
    const field = quote(error.issues[0]?.path.join(".") ?? "") || "body";
    return { kind: "passing", message: `${who} sent a reply with no usable \`${field}\`.` };
  }
  if (!(error as StatusError).status) {
    const cause = (error as Error).cause ?? error;
    const kind = /CERT|SELF_SIGNED|UNABLE_TO_VERIFY|EPROTO|PROXY_40[37]/.test(codeOf(cause) ?? "")
      ? "fatal"
      : "passing";
    return { kind, message: `${who} gave no answer: ${quote(messageOf(cause) || (codeOf(cause) ?? ""))}.` };
  }

  const { status, headers, error: body, message } = error as StatusError;
  if (status < 400) {
    const target = quote(headers.get("location")?.split("?")[0] ?? "another address");
    return {
      kind: "fatal",
      message: `${who} redirects to ${target}. Redirects are not followed: correct \`baseUrl\`.`,
    };
  }
  const said = `${who} answered ${status}: ${quote(saidIn(body) ?? message.replace(/^\d+ /, ""))}`;
  const text = `${message} ${JSON.stringify(body)}`;
  // Read once, or a date that becomes a wait and then a date again could slip into the next minute.
  const now = Date.now();
  const wait = waitOf(headers, text, now);
  const failure = (kind: Failure["kind"], message = said): Failure => ({ kind, message, status, wait });

  if (![401, 402, 429].includes(status) && FILTERED.test(text)) return failure("refusal");
  if ((status < 500 && ALLOWANCE.test(text)) || (wait ?? 0) > PATIENCE_MS) {
    const when = whenOf(text, now, wait);
    return failure("quota", `The provider's allowance is used up. ${said} Go on with --resume ${when}.`);
  }
  if (TOO_LARGE.test(text)) return failure("rejected");
  // Some servers word a passing limit as spent credit, and give it away by saying when to come back.
  if ([402, 429, 503].includes(status) && (wait !== undefined || SOON.test(text))) return failure("limited");
  const advice = settingAtFault(status, text, endpoint);
  if (advice) return failure("fatal", `${said} ${advice}`);
  const cause = fatalCause(status, text);
  if (cause) return failure("fatal", `Stopped because ${cause}. ${said} ${adviceOn(endpoint)}`);
  if (status === 429 || status === 529 || (status === 503 && BUSY.test(text))) return failure("limited");
  return failure(status === 408 || status === 409 || status >= 500 ? "passing" : "rejected");
}

/** What to change, where the server turns down a setting that every request has. */
function settingAtFault(status: number, text: string, { role }: Destination): string | null {
  if (NO_TOOLS.test(text))
    return "Turn tools on there, or set `loading: inline` and, in each suite, `builtinTools: []`.";
  if (/anthropic-workspace-id/i.test(text)) return "Set `headers: { anthropic-workspace-id: <its id> }`.";
  if (status !== 400 && status !== 422) return null;
  if (NEEDS_RESPONSES.test(text)) return role.api === "chat" ? "Set `api: responses`." : null;
  if (role.temperature !== undefined && /temperature/i.test(text)) return "Change or remove `temperature`.";
  return role.effort && /effort|support thinking/i.test(text) ? "Change or remove `effort`." : null;
}

/** Why no later call can work, if that is so, from a status and the words that came with it. */
function fatalCause(status: number, text: string): string | null {
  if (status === 401 || (status === 400 && BAD_KEY.test(text))) return "the key is missing or was refused";
  if (status >= 500) return null;
  if (status === 402 || NO_CREDIT.test(text)) return "the account's quota or credit is used up";
  if (status === 403) return "access was denied";
  if (status === 404 || status === 405 || NO_MODEL.test(text)) return "the model or the address is unknown";
  return null;
}

function adviceOn({ role, key }: Destination): string {
  if (role.login) return "Check `model`, and log in to the CLI again if its login has expired.";
  const keyAdvice = key ? `the key in ${key.variable}` : "whether it needs a key, which `apiKeyEnv` would name";
  return `Check \`model\`${role.baseUrl ? ", `baseUrl`" : ""}${role.headers ? ", `headers`" : ""} and ${keyAdvice}.`;
}

/** Gemini wraps its error in a list. OpenRouter has its own words, and the upstream provider's under `metadata.raw`. */
function saidIn(body: unknown): string | undefined {
  if (typeof body === "string") return body;
  if (Array.isArray(body)) return saidIn(body[0]);
  const { error, message, detail, metadata } = (body ?? {}) as Record<string, { raw?: unknown } | undefined>;
  const inner = error || message || detail;
  return inner ? [saidIn(inner), saidIn(metadata?.raw)].filter(Boolean).join(": ") || undefined : undefined;
}

function waitOf(headers: Headers, text: string, now: number): number | undefined {
  const after = headers.get("retry-after") ?? "";
  const waits = [
    Number.parseFloat(headers.get("retry-after-ms") ?? ""),
    /^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - now,
    Number(/"retryDelay": ?"([\d.]+)s"/.exec(text)?.[1]) * 1000,
  ];
  const wait = waits.find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}

function whenOf(text: string, now: number, wait = 0): string {
  const [, seconds, date = ""] = /"resets_at": ?(?:(\d+)|"([^"]+)")/.exec(text) ?? [];
  // Gemini asks for a wait of seconds even when the day's quota is gone.
  const asked = wait > PATIENCE_MS ? now + wait : Number.NaN;
  const at = [Number(seconds) * 1000, Date.parse(date), asked].map((time) => new Date(time + 59_999)).find(Number);
  if (at) return `after ${at.toISOString().slice(0, 16).replace("T", " ")} UTC`;
  return /per.?day/i.test(text) ? "tomorrow" : "when it is renewed";
}
