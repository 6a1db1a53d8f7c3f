import { z } from "zod";

export const CONFIG_FILE = "ratchet.yaml";

export const Provider = z.enum(["local", "anthropic", "openai", "claude-code", "codex", "command"]);
export type Provider = z.infer<typeof Provider>;

const count = z.int().positive();

const roleFields = {
  provider: Provider,
  model: z.string().min(1).optional().describe("The model's id; for `local`, a hub name or a path."),
  baseUrl: z
    .url({ protocol: /^https?$/ })
    .optional()
    .describe("Another server. With it, `openai` speaks Chat Completions."),
  api: z.enum(["responses", "chat"]).optional().describe("For `openai`: which API to speak, whatever the baseUrl."),
  stream: z.boolean().optional().describe("For Chat Completions: ask for the reply as a stream."),
  apiKeyEnv: z
    .string()
    .regex(/^[A-Za-z_]\w*$/, "Give the name of an environment variable, not the key itself")
    .optional()
    .describe("The environment variable that holds the key."),
  headers: z
    .record(z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/, "Give a header's name alone"), z.string().min(1))
    .optional()
    .describe("Extra request headers. `$NAME` in a value is read from the environment. Never recorded."),
  login: z.boolean().optional().describe("For `claude-code` and `codex`: use the CLI's own login in place of a key."),
  command: z.array(z.string().min(1)).min(1).optional().describe("The program and its arguments."),
  temperature: z.number().min(0).max(2).optional().describe("Sent only when set."),
  effort: z
    .string()
    .regex(/^[a-z]+$/, "Give the provider's word, such as none, low, medium or high")
    .optional()
    .describe("How hard the model thinks, such as `low` or `high`. Sent only when set."),
  small: z
    .boolean()
    .optional()
    .describe("The model is too small to drive tools, so it is asked short, narrow questions."),
  maxTokens: count.optional().describe("The longest reply to one call."),
  maxTurns: count.optional().describe("Model calls for one message of a trial, or for one proposal."),
  timeout: z.number().positive().max(86_400).optional().describe("Seconds for one trial, proposal or judgment."),
};

function needsItsFields(role: { provider: Provider; model?: string; command?: string[] }, context: z.RefinementCtx) {
  const needed = { command: "command", anthropic: "model", openai: "model" } as const;
  const key = needed[role.provider as keyof typeof needed];
  if (key && !role[key]) {
    context.addIssue({ code: "custom", path: ["provider"], message: `The ${role.provider} provider needs \`${key}\`` });
  }
}

/** How to reach the model or program that plays a role: agent, improver or judge. */
export const Role = z.strictObject(roleFields).superRefine(needsItsFields);
export type Role = z.infer<typeof Role>;

export const AgentSettings = z
  .strictObject({
    ...roleFields,
    loading: z
      .enum(["on-demand", "inline"])
      .default("on-demand")
      .describe("`on-demand` lists the skills and lets the agent load them; `inline` puts their bodies in the prompt."),
    timeout: z.number().positive().max(86_400).default(120).describe("Seconds for one trial."),
  })
  .superRefine(needsItsFields);
export type AgentSettings = z.infer<typeof AgentSettings>;

const dollars = z.number().nonnegative();
export const Price = z.strictObject({
  input: dollars,
  output: dollars,
  cacheRead: dollars.optional(),
  cacheWrite: dollars.optional(),
});
export type Price = z.infer<typeof Price>;

export const Config = z.strictObject({
  agent: AgentSettings.optional().describe("The system under test."),
  improver: Role.optional().describe("Who proposes changes. Defaults to the agent's provider and model."),
  judge: Role.optional().describe("Who grades prose criteria."),
  prices: z
    .record(z.string(), Price)
    .default({})
    .describe("Dollars for a million tokens, by model. It overrides the built-in list."),
  sandbox: z.enum(["auto", "required", "off"]).default("auto"),
  skills: z.array(z.string().min(1)).optional().describe("Folders searched for skills."),
  deployments: z
    .record(z.string(), z.array(z.string()))
    .optional()
    .describe("Skills that ship together. Default: all of them."),
  owners: z
    .record(z.string(), z.union([z.string(), z.array(z.string())]))
    .optional()
    .describe("Whose queue each skill's proposals are in; `*` stands for the rest. Default: CODEOWNERS."),
  repeats: count.max(100_000).default(3).describe("Trials of each case in each arm."),
  concurrency: count.max(4096).default(8).describe("Trials at once."),
  budget: z
    .strictObject({
      attempts: count.default(8).describe("Times that the improver is asked, for each skill."),
      calls: count.default(5000).describe("For one command, like `usd` and `minutes`. A retry is a call."),
      usd: z.number().positive().default(5),
      minutes: z.number().positive().max(20_000).default(60),
    })
    .prefault({}),
  gate: z
    .strictObject({
      alpha: z
        .number()
        .gt(0)
        .max(0.5)
        .default(0.05)
        .describe("The chance of a false gain on one version of a skill, over all nights."),
      requireHeldoutGain: z.boolean().default(false).describe("Queue a change only if held-out cases gain too."),
      offerTrades: z.boolean().default(true).describe("Offer a change that mends many cases and breaks a few."),
      maxEditChars: count.default(600).describe("The size of an improver's change."),
      heldoutLimit: count.default(20).describe("Consultations after which a held-out case counts as worn."),
    })
    .prefault({}),
  standing: z
    .strictObject({
      instructions: z
        .array(z.string().min(1))
        .optional()
        .describe("Patterns for the files that instruct an agent, in place of the usual ones. `!` leaves files out."),
      waivers: z
        .record(z.string(), z.string().trim().min(1))
        .default({})
        .describe("Skills that need no suite, each with the reason."),
      docs: z
        .string()
        .regex(/^(?![/~]|\w:|(.*\/)?\.\.(\/|$))[^\\]+$/, "Give a folder inside the repository, with forward slashes")
        .default("docs/skills")
        .describe("The folder of the skills' pages."),
    })
    .prefault({}),
});
export type Config = z.infer<typeof Config>;
