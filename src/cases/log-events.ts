import { z } from "zod";
import { type Fields, fieldsOf, isRecord } from "../parse/document.js";

/** What one line of a transcript says, whichever agent wrote it. */
export type LogEvent =
  | { type: "prompt" | "answer"; text: string }
  /** By name or path, as the agent gives it. */
  | { type: "skill"; name: string }
  | { type: "tool-failure"; text: string }
  | { type: "outage" }
  /** What follows is no reply to what came before. */
  | { type: "break" };

const blocksOf = (content: unknown): Fields[] => (Array.isArray(content) ? content.map(fieldsOf) : [{ text: content }]);
const textOf = (value: unknown): string => (typeof value === "string" ? value : "");

/** Agents put their own context into the user's messages, in tags like these. */
const INJECTED =
  /^\s*<(system-reminder|environment_context|user_instructions|ide_\w+|local-command-\w+|bash-\w+|task-notification|turn_aborted|skill)>/;

function joined(content: unknown): string {
  const texts = blocksOf(content).map((block) => textOf(block.text));
  return texts.filter((text) => text && !INJECTED.test(text)).join("\n");
}

const PlainRow = z.object({
  input: z.string(),
  output: z.string().nullish(),
  skills: z.array(z.string()).nullish(),
  correction: z.string().nullish(),
  toolError: z.string().nullish(),
  expectedSkill: z.string().nullish(),
  outage: z.boolean().nullish(),
});
export type PlainRow = z.infer<typeof PlainRow>;

/** A line of the plain log is a whole exchange. Null for a line of no known shape. */
export function readRow(row: unknown): LogEvent[] | PlainRow | null {
  if (!isRecord(row)) return null;
  if (typeof row.type === "string" && isRecord(row.payload)) return codexEvents(row.type, row.payload);
  if ((row.type === "user" || row.type === "assistant") && isRecord(row.message)) return claudeEvents(row);
  // Claude Code's own notes of a tool call have an `input` too.
  if (typeof row.type === "string" && "toolUseId" in row) return [];
  if ("input" in row) return PlainRow.safeParse(row).data ?? null;
  return typeof row.type === "string" ? [] : null;
}

function claudeEvents(row: Fields): LogEvent[] {
  // A subagent's "user" is the agent.
  if (row.isSidechain || row.isCompactSummary) return [];
  if (row.isApiErrorMessage) return [{ type: "outage" }];
  const { content } = fieldsOf(row.message);
  const text = joined(content);
  if (row.type === "assistant") {
    const uses = blocksOf(content).filter((block) => block.type === "tool_use");
    const names = uses.flatMap(({ name, input }) =>
      name === "Skill"
        ? textOf(fieldsOf(input).skill ?? fieldsOf(input).command)
        : name === "Read"
          ? skillsRead(fieldsOf(input).file_path)
          : [],
    );
    return [
      ...skillEvents([...names, textOf(row.attributionSkill)]),
      ...(text ? [{ type: "answer" as const, text }] : []),
    ];
  }
  if (row.isMeta) return [];
  const results = blocksOf(content).filter((block) => block.type === "tool_result");
  if (results.length > 0) return results.filter((block) => block.is_error).flatMap(claudeFailure);
  if (!text || text.startsWith("[Request interrupted")) return [];
  const command = /<command-name>\/?([^<]*)</.exec(text)?.[1];
  if (!command) return [{ type: "prompt", text }];
  const args = /<command-args>([\s\S]*)<\/command-args>/.exec(text)?.[1] ?? "";
  return [{ type: "break" }, { type: "prompt", text: args }, { type: "skill", name: command }];
}

function claudeFailure({ content }: Fields): LogEvent[] {
  const text = joined(content);
  if (!/^(The user doesn't want|\[Request interrupted)/.test(text)) return [{ type: "tool-failure", text }];
  const said = /the user said:\s*([\s\S]+)/.exec(text)?.[1];
  return said ? [{ type: "prompt", text: said }] : [];
}

function codexEvents(type: string, payload: Fields): LogEvent[] {
  if (type === "session_meta") return [{ type: "break" }];
  if (type === "response_item") {
    // A skill that the user names with `$` arrives as a message.
    const texts = payload.role === "user" ? blocksOf(payload.content).map((block) => textOf(block.text)) : [];
    const named = texts.map((text) => /^<skill>\s*<name>([^<]*)</.exec(text)?.[1] ?? "");
    return skillEvents([...named, ...skillsRead(payload.arguments)]);
  }
  const item = payload.type === "item_completed" ? fieldsOf(payload.item) : payload;
  const text = joined(item.content ?? item.message ?? item.text ?? item.last_agent_message);
  switch (textOf(item.type).replaceAll("_", "").toLowerCase()) {
    case "usermessage":
      return text ? [{ type: "prompt", text }] : [];
    case "agentmessage":
    case "taskcomplete":
      return item.error ? [{ type: "outage" }] : text ? [{ type: "answer", text }] : [];
    case "error":
      return payload.type === "error" ? [{ type: "outage" }] : [];
    case "commandexecution":
    case "execcommandend": {
      const failed = typeof item.exit_code === "number" && item.exit_code !== 0 && item.status !== "declined";
      if (failed) return [{ type: "tool-failure", text: textOf(item.aggregated_output ?? item.stderr) }];
      return skillEvents(skillsRead([item.command].flat().map(textOf).join(" ")));
    }
    case "mcptoolcall":
    case "filechange":
      return item.status === "failed"
        ? [{ type: "tool-failure", text: textOf(fieldsOf(item.error).message ?? item.stderr) }]
        : [];
    default:
      return [];
  }
}

function skillEvents(names: string[]): LogEvent[] {
  return names.filter(Boolean).map((name) => ({ type: "skill", name }));
}

/** The folders whose SKILL.md a command or a path names. */
function skillsRead(text: unknown): string[] {
  return [...textOf(text).matchAll(/(?<![\w.-])([\w.-]+)[/\\]+SKILL\.md/gi)].map((match) => match[1] as string);
}
