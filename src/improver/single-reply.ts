import { type Call, ok, type Result } from "../core/call.js";
import type { Model } from "../core/model.js";
import { type Brief, type ImproverReply, Proposal } from "../core/proposal.js";

export async function proposeInOneReply(model: Model, brief: Brief, call: Call): Promise<Result<ImproverReply>> {
  const feedback = brief.failures.slice(0, 3).flatMap((failure) => failure.feedback);
  const text = `${brief.skill.body.slice(0, 2000)}\n\nFailures:\n${feedback.join("\n").slice(0, 1000)}`;
  const string = { type: "string" };
  const schema = { type: "object", properties: { find: string, replace: string, why: string } };
  const system = "Mend one instruction of this skill.";
  const reply = await model.complete({ system, messages: [{ role: "user", text }], schema }, call);
  if (!reply.ok) return reply;
  try {
    return ok({ proposal: Proposal.parse({ ...JSON.parse(reply.value.message.text), file: brief.skill.entry }) });
  } catch {
    return ok({ unusable: "The reply held no proposal." });
  }
}
