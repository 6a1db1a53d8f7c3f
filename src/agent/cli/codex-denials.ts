import { z } from "zod";
import { jsonOrNothing } from "../../util/json.js";
import type { Action } from "./cli.js";

const Conversation = z.object({
  input: z.array(
    z
      .object({
        call_id: z.string().optional(),
        name: z.string().optional(),
        input: z.string().optional(),
        arguments: z.string().optional(),
        output: z.union([z.string(), z.array(z.object({ text: z.string().catch("") }))]).optional(),
      })
      .catch({}),
  ),
});
const ScriptResult = z.object({ output: z.string() });

/** A command as a literal, in a call's arguments or in the script that makes the call. */
const COMMAND = /["']?\bcmd["']?\s*:\s*(?:("(?:[^"\\]|\\.)*")|'([^'\\]*)'|`([^`\\$]*)`)/g;
const DENIED = /read-only file system|permission denied|operation not permitted|sandbox|seccomp|landlock/i;

/**
 * Codex has no event for a command that fails at once on its sandbox, so a check on tool calls would not see the
 * attempt. The model was told of it, so it is taken from `request`, the last one that Codex sent. The calls that
 * `earlier` holds too belong to a turn before this one.
 */
export function withDeniedCommands(reported: Action[], request: string, earlier: string): Action[] {
  const items = Conversation.safeParse(jsonOrNothing(request)).data?.input ?? [];
  const actions = [...reported];
  let next = 0;
  for (const { call_id: id, name, input, arguments: args } of items) {
    if ((name !== "exec" && name !== "exec_command") || earlier.includes(`"${id}"`)) continue;
    const result = resultOf(items.find((item) => item.call_id === id && item.output !== undefined)?.output);
    for (const [, quoted, single, template] of (input ?? args ?? "").matchAll(COMMAND)) {
      const command = quoted ? jsonOrNothing(quoted) : (single ?? template);
      const found = actions.findIndex((action, index) => index >= next && commandOf(action) === command);
      if (found >= 0) next = found + 1;
      else if (typeof command === "string" && DENIED.test(result)) {
        actions.splice(next++, 0, {
          type: "tool",
          mcp: false,
          name: "shell",
          args: { command },
          result,
          refused: true,
          readOnly: null,
        });
      }
    }
  }
  return actions;
}

function commandOf(action: Action): string | null {
  return action.type === "tool" && action.name === "shell" && !action.mcp
    ? (action.args as { command: string }).command
    : null;
}

/** Without the times and ids around it, where a script has printed the tool's result whole. */
function resultOf(output: string | { text: string }[] = ""): string {
  const texts = typeof output === "string" ? [output] : output.map(({ text }) => text);
  const printed = texts.flatMap((text) => ScriptResult.safeParse(jsonOrNothing(text)).data?.output ?? []);
  return (printed.length > 0 ? printed : texts).join("");
}
