import { z } from "zod";

/** Unquoted numbers and booleans are text too, as in `contains: 42`. */
const Text = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const Filled = Text.refine((text) => text.trim() !== "", "must not be empty");
const Needle = Text.refine((text) => text !== "", "is empty, and every text contains that, so the check cannot fail");

const FLAGS = new Map([
  ...["true", "yes", "y", "1"].map((word) => [word, true] as const),
  ...["false", "no", "n", "0"].map((word) => [word, false] as const),
]);

export function flagOf(value: unknown): boolean | undefined {
  return FLAGS.get(String(value).trim().toLowerCase());
}

const Flag = z.preprocess((value) => flagOf(value) ?? value, z.boolean());

/** A number as people and spreadsheets write it: 1,200, 0,8, 80% or 4.0E+01. `whole` says what a lone mark means. */
function numberOf(value: unknown, whole: boolean): unknown {
  const text = typeof value === "string" ? value.normalize("NFKC").trim() : "";
  // 1.000 is a thousand or one, so it is left for the schema to refuse.
  if (whole && /^[1-9]\d{0,2}\.000$/.test(text)) return value;
  if (whole && /^[1-9]\d{0,2}([,. ']\d{3})+$/.test(text)) return Number(text.replace(/\D/g, ""));
  const [, digits, percent] = /^((?:\d+|\d*[.,]\d+)(?:e[-+]?\d+)?) ?(%)?$/i.exec(text) ?? [];
  return digits ? Number(digits.replace(",", ".")) / (percent ? 100 : 1) : value;
}

const Limit = z.preprocess((value) => numberOf(value, true), z.int().nonnegative());
const Data = z.record(z.string(), z.unknown());

function oneOrMore<Schema extends z.ZodType>(schema: Schema) {
  return z.union([schema, z.array(schema).min(1)]).transform((value) => [value].flat() as z.output<Schema>[]);
}

const Pattern = z.union([Needle, z.strictObject({ pattern: Needle, flags: z.string().optional() })]);
export type Pattern = z.output<typeof Pattern>;

const Call = z.union([
  z.string().min(1),
  z.strictObject({ name: z.string().min(1), args: Data.optional(), refused: Flag.optional() }),
]);

const ShellCommand = z.string().regex(/\S/, "must not be empty");
const Score = z.preprocess((value) => numberOf(value, false), z.number().min(0).max(1));

const operands = {
  contains: oneOrMore(z.union([Needle, z.strictObject({ text: Needle, ignoreCase: Flag.optional() })])),
  equals: z.union([Text, z.strictObject({ text: Text, ignoreCase: Flag.optional() })]),
  regex: oneOrMore(Pattern),
  "json-schema": z.union([Data, z.string().min(1), z.boolean()]).describe("A JSON Schema, or the path of one."),
  json: z.union([
    z.strictObject({
      path: Text,
      equals: z.unknown().optional(),
      value: z.unknown().optional(),
      set: z.array(z.unknown()).optional(),
    }),
    z.string().min(1),
  ]),
  run: z
    .union([ShellCommand, z.strictObject({ command: ShellCommand, minScore: Score.optional() })])
    .describe("A shell command, run in the finished workspace. With `minScore`, it prints a score from 0 to 1."),
  "file-exists": oneOrMore(Filled),
  "file-contains": z.strictObject({ path: Filled, text: Needle.optional(), regex: Pattern.optional() }),
  "max-words": Limit,
  "max-tool-calls": Limit,
  "tool-called": oneOrMore(Call),
  "skill-used": z.union([z.boolean(), z.string().min(1)]).describe("True for this skill, or another skill's name."),
  module: z.union([z.string().min(1), z.strictObject({ path: z.string().min(1), options: z.unknown().optional() })]),
  judge: oneOrMore(Filled).describe("A criterion in prose."),
  "read-only": Flag,
  "cites-version": Flag,
  finished: Flag,
};

export type CheckKind = keyof typeof operands;
export type Operands = { [Kind in CheckKind]: z.output<(typeof operands)[Kind]> };

/** Keys under which a number is data, and not text that happens to be made of digits. */
export const DATA_KEYS = /^((not-)?json(-schema)?|args|options|parameters)$/;

export const CHECK_KEYS = Object.keys(operands).flatMap((kind) => [kind, `not-${kind}`]);

const CheckMap = z
  .strictObject(
    Object.fromEntries([
      ...CHECK_KEYS.map((key) => [key, operands[key.replace(/^not-/, "") as CheckKind].optional()] as const),
      ["by", z.literal("model").optional().describe("Marks a check that a model wrote.")] as const,
    ] as [string, z.ZodType][]),
  )
  .refine((map) => Object.keys(map).some((key) => key !== "by"), "names no check");

export const NativeCheck = z.union([Needle, CheckMap]);

const Fixture = z.union([z.string().min(1), z.strictObject({ content: Text })]);
const Fixtures = z.union([z.record(z.string(), Fixture), z.array(z.string().min(1))]);
export type Fixtures = z.output<typeof Fixtures>;

/** A case as it is written in a case file. */
export const NativeCase = z.strictObject({
  id: Filled.pipe(
    z
      .string()
      .trim()
      .max(200)
      .regex(/^\P{Cc}*$/u, "must be one line"),
  )
    .optional()
    .describe("Unique in the suite. Default: made from the input."),
  input: Filled.describe("What the agent is asked."),
  followUps: z
    .union([z.array(Filled), Filled])
    .nullish()
    .describe("The user's later turns, sent in order."),
  files: Fixtures.nullish().describe("The workspace's files: a path there, then a fixture's path or its content."),
  checkFiles: Fixtures.nullish().describe("Files that are added only after the agent has finished."),
  tags: z.union([z.array(Filled), Filled]).nullish(),
  applies: Flag.optional().describe("False when the skill should stay out of this case."),
  expected: z
    .union([z.array(NativeCheck), NativeCheck])
    .nullish()
    .describe("Checks that must all hold. Bare text means `contains`."),
  note: Text.nullish().describe("Prose about the right answer. It is never matched."),
  reference: Text.nullish().describe("A right answer in full, for probing the checks. It is never matched."),
});
export type NativeCase = z.input<typeof NativeCase>;

const Command = z.array(Filled).min(1).describe("The program and its arguments.");
const ToolName = z.string().regex(/^[\w-]{1,64}$/, "may hold only letters, digits, `_` and `-`, 64 at most");

const Values = z.record(z.string(), Text);

const McpServer = z
  .strictObject({
    name: ToolName,
    command: Command.optional(),
    env: Values.optional().describe("Variables for the command. A value may name one of yours, after a `$`."),
    url: z
      .string()
      .regex(/^(https?:\/\/|\$)\S+$/, "must start with http:// or https://")
      .optional()
      .describe("A running server, in place of `command`."),
    headers: Values.optional().describe("Request headers for the `url`. A value may name a variable, after a `$`."),
  })
  .refine(({ command, url }) => !command !== !url, "needs either `command` or `url`")
  .refine(({ env, url }) => !(env && url), "takes `headers` with a `url`; `env` is for a `command`")
  .refine(({ headers, command }) => !(headers && command), "takes `env` with a `command`; `headers` is for a `url`");

/** suite.yaml. */
export const SettingsFile = z.strictObject({
  product: z
    .strictObject({ name: Filled, version: Filled, contract: z.string().min(1) })
    .optional()
    .describe("The product that the skill describes, and the file that holds its contract."),
  tools: z
    .array(
      z.strictObject({
        name: ToolName,
        description: z.string().default(""),
        parameters: Data.default({ type: "object", properties: {} }).describe("A JSON Schema."),
        command: Command,
        readOnly: Flag.default(false),
      }),
    )
    .default([]),
  mcp: z.array(McpServer).default([]),
  builtinTools: z.array(z.enum(["files", "shell"])).optional(),
  network: Flag.default(false),
  judge: z.strictObject({ gates: Flag.default(false) }).prefault({}),
});
