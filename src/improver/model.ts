import { type Call, type Fault, ok, type Result } from "../core/call.js";
import type { Role } from "../core/config.js";
import type { Message, Model } from "../core/model.js";
import type { Brief, Improver, ImproverReply } from "../core/proposal.js";
import { plural } from "../util/text.js";
import { jobText } from "./job.js";
import { briefText } from "./prompt.js";
import { CUT_OFF, replyInText } from "./reply.js";
import { proposeInOneReply } from "./single-reply.js";
import { TOOLS, useTool } from "./tools.js";

const DEFAULT_TURNS = 8;
/** Reasoning counts against the reply's length, so this is far more than a proposal needs. */
const MAX_TOKENS = 8192;
/** Characters that all the reads of one proposal may add to the conversation. */
const READING_ROOM = 50_000;

const HOW_TO_ANSWER = `Use read_file or read_transcript if you need something that was cut or not shown; often you will \
not. End by calling propose or give_up, once. If you cannot call tools, reply with {"proposals": [...]} as JSON, or \
with {"giveUp": "why"}.`;

/** The caller owns the model, and closes it. */
export function modelImprover(model: Model, role: Role): Improver {
  let usesTools = !model.small;
  return {
    async propose(brief, call) {
      if (usesTools) {
        const result = await converse(model, role.maxTurns ?? DEFAULT_TURNS, brief, call);
        if (result.ok || !refusesTools(result.fault)) return result;
        usesTools = false;
      }
      return proposeInOneReply(model, brief, call);
    },
    close: async () => {},
  };
}

async function converse(model: Model, turns: number, brief: Brief, call: Call): Promise<Result<ImproverReply>> {
  const system = jobText(brief, HOW_TO_ANSWER);
  const messages: Message[] = [{ role: "user", text: briefText(brief) }];
  let room = READING_ROOM;
  let reminded = false;

  for (let left = turns - 1; left >= 0; left--) {
    const result = await model.complete({ system, messages: [...messages], tools: TOOLS, maxTokens: MAX_TOKENS }, call);
    if (!result.ok) return result;
    const { message, thinking, stop } = result.value;
    if (stop === "refusal") return ok({ unusable: "The model refused to answer." });
    const onlyThought = thinking && !message.text && message.toolRequests.length === 0;
    if (stop === "cut-off" || onlyThought) return ok(CUT_OFF);
    messages.push(message);

    if (message.toolRequests.length === 0) {
      const reply = replyInText(message.text);
      if (!("unusable" in reply) || reply === CUT_OFF || reminded || left === 0 || !message.text.trim())
        return ok(reply);
      reminded = true;
      messages.push({ role: "user", text: "That was not a whole proposal. Call propose or give_up now." });
    }
    for (const request of message.toolRequests) {
      const used = useTool(request, brief);
      if ("reply" in used) return ok(used.reply);
      room -= used.text.length;
      const { text, isError } =
        room >= 0 ? used : { text: "There is no room to read more. Decide now.", isError: true };
      const warning = left === 1 ? "\nYour next turn is the last: call propose or give_up." : "";
      messages.push({ role: "tool", id: request.id, name: request.name, text: text + warning, isError });
    }
  }
  return ok({ unusable: `The improver made no proposal in ${plural(turns, "turn")}.` });
}

/** Servers have no code for this, only their own words. */
function refusesTools({ kind, message }: Fault): boolean {
  if (kind === "aborted" || kind === "budget") return false;
  return (
    /\btools?\b|tool[_-]choice|function.call/i.test(message) &&
    /support|requires|not (?:allowed|permitted|enabled|available)|unknown|unrecogni[sz]ed|disabled/i.test(message)
  );
}
