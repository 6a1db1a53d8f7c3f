import { z } from "zod";
import { codeOf, messageOf } from "../util/errors.js";
import { oneLine, printable } from "../util/text.js";
import type { Destination } from "./api.js";
import { withoutKey } from "./key.js";

export interface Failure {
  /** `rejected`: this request cannot work as it is. `limited` and `passing` are worth another try. */
  kind: "fatal" | "rejected" | "limited" | "passing";
  message: string;
  /** Milliseconds, where the server says how long to wait. */
  wait?: number;
}

/** What both SDKs throw for a status outside 2xx. */
interface StatusError extends Error {
  status: number;
  headers: Headers;
  error?: unknown;
}

const NO_CREDIT =
  /insufficient[_ ](quota|credit|balance|funds)|credit balance|billing[_ ](error|hard)|(usage|spend) limit|exceeded your current quota/i;
const NO_MODEL =
  /model_not_found|(invalid|unknown|unsupported) model|not a valid model|model .{0,80}(not found|not exist)/i;
const BAD_KEY = /invalid[_ -](x-)?api[_ -]key|api key not valid|incorrect api key/i;

/** Why no later call can work, if that is so, from a status and the words that came with it. */
function fatalCause(status: number | undefined, text: string): string | null {
  if (status === 401 || (status === 400 && BAD_KEY.test(text))) return "the key is missing or was refused";
  if (status && status >= 500) return null;
  if (status === 402 || NO_CREDIT.test(text)) return "the account's quota or credit is used up";
  if (status === 403) return "access was denied";
  if (status === 404 || status === 405 || NO_MODEL.test(text)) return "the model or the address is unknown";
  return null;
}

export function failureOf(error: unknown, endpoint: Destination): Failure {
  const who = `${endpoint.model} at ${new URL(endpoint.url).host}`;
  const quote = (text: string) => printable(oneLine(withoutKey(text, endpoint.key), 300));

  if (error instanceof SyntaxError) return { kind: "passing", message: `${who} sent a reply that is not whole JSON.` };
  if (error instanceof z.ZodError) {
    const field = quote(error.issues[0]?.path.join(".") ?? "") || "body";
    return { kind: "passing", message: `${who} sent a reply with no usable \`${field}\`.` };
  }
  if (!(error as StatusError).status) {
    const cause = (error as Error).cause ?? error;
    const kind = /CERT|SELF_SIGNED|UNABLE_TO_VERIFY|EPROTO/.test(codeOf(cause) ?? "") ? "fatal" : "passing";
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
  const said = `${who} answered ${status}: ${quote(wordsOf(body) ?? message.replace(/^\d+ /, ""))}`;
  const wait = waitOf(headers);
  // Some servers word a limit by the minute as a spent quota, and give it away by saying when to come back.
  const cause = status === 429 && wait !== undefined ? null : fatalCause(status, `${message} ${JSON.stringify(body)}`);
  if (cause) return { kind: "fatal", message: `Stopped because ${cause}. ${said} ${adviceOn(endpoint)}` };
  if (status === 400 && endpoint.role.temperature !== undefined && /temperature/i.test(message)) {
    return { kind: "fatal", message: `${said} Change or remove \`temperature\`.` };
  }
  if (status === 429) return { kind: "limited", message: said, wait };
  const passing = status === 408 || status === 409 || status >= 500;
  return { kind: passing ? "passing" : "rejected", message: said, wait };
}

function adviceOn({ role, key }: Destination): string {
  if (role.login) return "Check `model`, and log in to the CLI again if its login has expired.";
  const keyAdvice = key ? `the key in ${key.variable}` : "whether it needs a key, which `apiKeyEnv` would name";
  return `Check \`model\`${role.baseUrl ? ", `baseUrl`" : ""} and ${keyAdvice}.`;
}

function wordsOf(body: unknown): string | undefined {
  if (typeof body === "string") return body;
  const { error, message } = (body ?? {}) as { error?: unknown; message?: unknown };
  return error || message ? wordsOf(error || message) : undefined;
}

function waitOf(headers: Headers): number | undefined {
  const after = headers.get("retry-after") ?? "";
  const waits = [
    Number.parseFloat(headers.get("retry-after-ms") ?? ""),
    /^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now(),
  ];
  const wait = waits.find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}
