import { CONFIG_FILE, type Role } from "../core/config.js";
import type { Emit } from "../core/events.js";
import type { Model } from "../core/model.js";
import { RatchetError } from "../util/errors.js";
import type { Api, Destination, Endpoint } from "./api.js";
import { hostedModel } from "./hosted.js";
import { keyOf } from "./key.js";

const VENDORS = {
  anthropic: { url: "https://api.anthropic.com", variable: "ANTHROPIC_API_KEY" },
  openai: { url: "https://api.openai.com/v1", variable: "OPENAI_API_KEY" },
};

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

  return { role, model, url: role.baseUrl ?? VENDORS[provider].url, key: keyOf(role, VENDORS[provider].variable) };
}

export function apiOf({ provider, baseUrl, api = baseUrl ? "chat" : "responses" }: Role) {
  return provider === "anthropic" ? provider : api;
}

async function openApi(endpoint: Endpoint): Promise<Api> {
  const api = apiOf(endpoint.role);
  if (api === "anthropic") return (await import("./anthropic.js")).anthropicApi(endpoint);
  if (api === "chat") return (await import("./chat.js")).chatApi(endpoint);
  return (await import("./responses.js")).responsesApi(endpoint);
}
