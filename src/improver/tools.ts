import { z } from "zod";
import type { ToolDefinition, ToolRequest } from "../core/model.js";
import { type Brief, type ImproverReply, MAX_EDITS, MAX_PROPOSALS } from "../core/proposal.js";
import { listed, oneLine } from "../util/text.js";
import { exampleText } from "./example.js";
import { asData, textsOf } from "./material.js";
import { replyInValue } from "./reply.js";

/** Characters that one read gives. */
const PAGE = 10_000;

const ReadFile = z.object({
  path: z.string().describe("Relative to the skill's folder."),
  offset: z.int().nonnegative().nullish().describe("The character to start from, for a long file."),
});
const ReadTranscript = z.object({ id: z.string().describe("The case's id.") });
const Edit = z.object({
  file: z.string().describe("A path inside the skill."),
  find: z.string().describe("Text that occurs exactly once in the file. Empty to append."),
  replace: z.string().describe("What takes its place. Empty to delete."),
});
const Proposal = z.object({
  why: z.string().describe("The cause of the failures, and why this removes it."),
  edits: z.array(Edit).describe(`One idea, in up to ${MAX_EDITS} places.`),
});
const Propose = z.object({
  proposals: z.array(Proposal).describe(`Up to ${MAX_PROPOSALS} alternatives, the likeliest first.`),
});
const GiveUp = z.object({ why: z.string().trim().min(1).describe("Why wording cannot help, and what is needed.") });

function tool(name: string, description: string, schema: z.ZodType): ToolDefinition {
  const { $schema: _, ...parameters } = z.toJSONSchema(schema);
  return { name, description, parameters };
}

export const TOOLS = [
  tool("read_file", "Read one of the skill's files.", ReadFile),
  tool("read_transcript", "Read more of a case: its input, files, checks and what the agent did.", ReadTranscript),
  tool("propose", "Hand in all your proposals at once. This ends your work.", Propose),
  tool("give_up", "Say that no change of wording can help. This ends your work.", GiveUp),
];

export type ToolResult = { reply: ImproverReply } | { text: string; isError: boolean };

/** The tools read only the brief, never a disk, so they cannot reach a held-out case. */
export function useTool({ name, args }: ToolRequest, brief: Brief): ToolResult {
  switch (name) {
    case "read_file":
      return withArgs(ReadFile, args, ({ path, offset }) => readFile(brief, path, offset ?? 0));
    case "read_transcript":
      return withArgs(ReadTranscript, args, ({ id }) => readTranscript(brief, id));
    case "give_up":
      return withArgs(GiveUp, args, ({ why }) => ({ reply: { giveUp: why } }));
    case "propose": {
      const reply = replyInValue(args);
      return "unusable" in reply ? refuse(reply.unusable) : { reply };
    }
    default:
      return refuse(`There is no such tool. Use ${listed(TOOLS.map((known) => known.name))}.`);
  }
}

function refuse(text: string): ToolResult {
  return { text: oneLine(text, 2000), isError: true };
}

function withArgs<T>(schema: z.ZodType<T>, args: unknown, use: (args: T) => ToolResult): ToolResult {
  const parsed = schema.safeParse(args);
  return parsed.success ? use(parsed.data) : refuse(z.prettifyError(parsed.error));
}

function readFile({ skill }: Brief, path: string, offset: number): ToolResult {
  const texts = new Map(Object.entries(textsOf({ ...skill.shared, ...skill.files })));
  const text = texts.get(path.replace(/^\.\//, ""));
  if (text === undefined) return refuse(`The skill has no such text file. It has ${listed([...texts.keys()], 40)}.`);
  const end = offset + PAGE;
  const rest = end < text.length ? `\n${text.length - end} characters follow, from offset ${end}.` : "";
  // A page may end inside a surrogate pair, which providers refuse.
  return { text: asData(text.slice(offset, end).replace(/\p{Cs}/gu, "")) + rest, isError: false };
}

function readTranscript({ failures, passing, repair }: Brief, id: string): ToolResult {
  const examples = [...(repair?.broke ?? []), ...failures, ...passing];
  const example = examples.find((known) => known.case.id === id);
  if (example) return { text: exampleText(example, PAGE), isError: false };
  return refuse(
    `There is no such case. There are ${listed([...new Set(examples.map((known) => known.case.id))], 100)}.`,
  );
}
