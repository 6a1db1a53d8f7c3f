import { z } from "zod";
import { Finding } from "../core/finding.js";
import { openProject } from "../project/project.js";
import { examine, Probe } from "../setup/doctor.js";
import { agentFlags } from "./inputs.js";
import { defineOperation } from "./operation.js";
import { operation as verify } from "./verify.js";

export const operation = defineOperation({
  input: z.strictObject({
    offline: z.boolean().default(false).describe("Do not send each hosted model its one short question"),
    ...agentFlags,
  }),
  output: z.object({
    ok: z.boolean(),
    checks: z.array(Probe),
    /** What `verify` finds. These are about skills and not the set-up, so they leave `ok` alone. */
    findings: z.array(Finding),
  }),
  async run(asked, context) {
    const checks = await examine(await openProject(context.directory, asked), context, asked.offline);
    const readable = checks.every(({ name, status }) => status !== "error" || (name !== "ledger" && name !== "skills"));
    const standing = readable ? await verify.run(verify.input.parse({}), context) : { skills: [], findings: [] };
    const findings = [...standing.skills.flatMap((skill) => skill.findings), ...standing.findings];
    return { ok: checks.every(({ status }) => status !== "error"), checks, findings };
  },
  exitCode: ({ ok }) => (ok ? 0 : 1),
});
