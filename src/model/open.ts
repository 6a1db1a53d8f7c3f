import { CONFIG_FILE, type Role } from "../core/config.js";
import type { Emit } from "../core/events.js";
import type { Model } from "../core/model.js";
import { RatchetError } from "../util/errors.js";
import type { Api, Destination, Endpoint } from "./api.js";
import { hostedModel } from "./hosted.js";
import { headersOf, keyOf } from "./key.js";
import { vendorOf } from "./price.js";

const VENDORS = {
  anthropic: {
    url: "https://api.anthropic.com",
    unread: { ANTHROPIC_BASE_URL: "baseUrl", ANTHROPIC_CUSTOM_HEADERS: "headers" },
  },
  openai: {
    url: "https://api.openai.com/v1",
    unread: {
      OPENAI_BASE_URL: "baseUrl",
      OPENAI_CUSTOM_HEADERS: "headers",
      OPENAI_ORG_ID: "headers",
      OPENAI_PROJECT_ID: "headers",
    },
  },
} as const;

/** Opens the model that a role names. A hosted one is sent nothing until the first call. */
export async function openModel(role: Role, context: { root: string; emit: Emit }): Promise<Model> {
  if (role.provider === "local") return (await import("./local/model.js")).localModel(role, context);
  const destination = destinationOf(role);
  const { openTransport } = await import("./transport.js");
  const endpoint = { ...destination, transport: openTransport(destination.url) };
  return hostedModel(endpoint, await openApi(endpoint), context.emit);
}

export function destinationOf(role: Role): Destination {
  const { provider, model } = role;
  if (provider !== "anthropic" && provider !== "openai") {
    throw new RatchetError("input", `The ${provider} provider is an agent, and a model is needed here.`, {
      file: CONFIG_FILE,
      fix: "Use anthropic, openai or local.",
    });
  }
  if (!model) throw new RatchetError("input", `The ${provider} provider needs \`model\`.`, { file: CONFIG_FILE });

  return { role, model, url: role.baseUrl ?? VENDORS[provider].url, key: keyOf(role), headers: headersOf(role) };
}

/** A warning, if the vendor's own tools would go elsewhere or send more here than Ratchet does. */
export function unreadVariables(role: Role): string | null {
  const vendor = vendorOf(role);
  if (!vendor || role.baseUrl) return null;
  const { url, unread } = VENDORS[vendor];
  const { host } = new URL(url);
  const found = Object.entries(unread).filter(([name, setting]) => {
    const value = process.env[name];
    return value && !role[setting] && !value.startsWith(`https://${host}`);
  });
  if (found.length === 0) return null;
  const [names, settings] = [found.map(([name]) => name), [...new Set(found.map(([, setting]) => `\`${setting}\``))]];
  return `Ratchet does not read ${names.join(" or ")}: calls go to ${host}, as ${CONFIG_FILE} has it. Set ${settings.join(" and ")} there.`;
}

export function apiOf({ provider, baseUrl, api = baseUrl ? "chat" : "responses" }: Role) {
  return provider === "anthropic" ? provider : api;
}

async function openApi(endpoint: Endpoint): Promise<Api> {
  const api = apiOf(endpoint.role);
  if (api === "anthropic") return (await import("./anthropic.js")).anthropicApi(endpoint);
  const responses = (await import("./responses.js")).responsesApi(endpoint);
  if (api === "responses") return responses;
  const chat = (await import("./chat.js")).chatApi(endpoint);
  return (request, quirks, signal) => (quirks.includes("responses") ? responses : chat)(request, quirks, signal);
}
