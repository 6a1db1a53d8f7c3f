import type { Call, Result, Usage } from "./call.js";

export interface ToolDefinition {
  name: string;
  description: string;
  /** A JSON Schema. */
  parameters: Record<string, unknown>;
}

export interface ToolRequest {
  id: string;
  name: string;
  /** The raw text, where the model's arguments were not JSON. */
  args: unknown;
}

export interface AssistantMessage {
  role: "assistant";
  text: string;
  toolRequests: ToolRequest[];
  /** The provider's own form of this message, sent back as it came, so that reasoning blocks survive. */
  raw?: unknown;
}

export type Message =
  | { role: "user"; text: string }
  | AssistantMessage
  | { role: "tool"; id: string; name: string; text: string; isError: boolean };

export interface ModelRequest {
  system: string;
  messages: Message[];
  tools?: ToolDefinition[];
  /** Constrains the reply to JSON of this schema, where the provider can. The caller still validates it. */
  schema?: Record<string, unknown>;
  /** Used unless the role's settings give `maxTokens`. */
  maxTokens?: number;
}

export interface ModelReply {
  message: AssistantMessage;
  /** What the model thought before it answered, where it shows that. It is no part of the message's text. */
  thinking?: string;
  stop: "end" | "tools" | "cut-off" | "refusal";
  usage: Usage;
  /** The model that answered. */
  model: string;
}

export interface Model {
  /** The model that is asked for. */
  readonly name: string;
  /** True for a model that is too small to drive tools over several turns. */
  readonly small: boolean;
  /** Claims each request from the meter and charges its usage. It never throws for a provider's failure. */
  complete(request: ModelRequest, call: Call): Promise<Result<ModelReply>>;
  /** How many calls can make progress at once, where that is limited. */
  readonly parallel?: number;
  close(): Promise<void>;
}
