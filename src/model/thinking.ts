import type { Usage } from "../core/call.js";
import type { AssistantMessage } from "../core/model.js";

/** The second form has no opening tag, because some chat templates put that in the prompt. */
const LEADING = [
  /^\s*(?:<think>|<thought>|\[THINK\])([\s\S]*?)(?:<\/think>|<\/thought>|\[\/THINK\]|$)/,
  /^(?!\s*[{`])((?:(?!<think>)[\s\S])*?)(?<![`'"])<\/think>/,
];
/** Code comes first, so that an answer about these tags keeps them. */
const LATER = /```[\s\S]*?(?:```|$)|`[^`\n]*`|<think>([\s\S]*?)(<\/think>|$)/g;

/** Takes a model's thinking out of its reply, where the server has left it in. */
export function splitThinking(reply: string): { text: string; thinking?: string } {
  if (!/think>|<thought>|\[THINK\]/.test(reply)) return { text: reply };
  const [whole = "", first] = LEADING.map((form) => form.exec(reply)).find(Boolean) ?? [];
  const thoughts = first === undefined ? [] : [first];
  const rest = reply.slice(whole.length);
  // A tag inside JSON is data, as when an improver quotes a skill.
  const text = /^\s*[{[]\s*["{]/.test(rest)
    ? rest
    : rest.replace(LATER, (found, thought: string, closed?: string) => {
        if (!closed) return found;
        thoughts.push(thought);
        return "";
      });
  return thoughts.length > 0 ? { text: text.trim(), thinking: joinThoughts(thoughts) } : { text: reply };
}

export function joinThoughts(thoughts: (string | null | undefined)[]): string {
  return thoughts.flatMap((thought) => thought?.trim() || []).join("\n\n");
}

/** Whether a reply was cut off with most of its tokens spent on thinking, which is the limit's fault and not a skill's. */
export function ranOutThinking(reply: {
  stop: string;
  message: AssistantMessage;
  thinking?: string;
  usage: Usage | null;
}): boolean {
  const { stop, message, thinking, usage } = reply;
  if (stop !== "cut-off" || thinking === undefined) return false;
  const said = message.text.length + JSON.stringify(message.toolRequests).length;
  // Hidden thinking shows only in the count. At four characters to a token, this is half of it.
  return !message.text.trim() && message.toolRequests.length === 0
    ? true
    : said < Math.max(thinking.length, 2 * (usage?.output ?? 0));
}

export function ranOutMessage(model: string): string {
  return `${model} used up its reply on thinking. Raise \`maxTokens\` or the server's context, or lower \`effort\`.`;
}
