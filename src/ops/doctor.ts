import { z } from "zod";
import { Finding } from "../core/finding.js";
import { openProject } from "../project/project.js";
import { examine, nextStepIn, Probe } from "../setup/doctor.js";
import { standingOf } from "../status/gather.js";
import { NextStep } from "../status/next.js";
import { agentFlags } from "./inputs.js";
import { defineOperation } from "./operation.js";

export const operation = defineOperation({
  input: z.strictObject({
    offline: z.boolean().default(false).describe("Do not send each hosted model its short question"),
    ...agentFlags,
  }),
  output: z.object({
    ok: z.boolean(),
    checks: z.array(Probe),
    /** What `verify` finds. These are about skills and not the set-up, so they leave `ok` alone. */
    findings: z.array(Finding),
    next: NextStep,
  }),
  abridged: true,
  async run(asked, context) {
    const project = await openProject(context.directory, asked);
    const checks = await examine(project, context, asked.offline);
    const broken = checks.filter(({ status }) => status === "error").map(({ name }) => name);
    const standing = await standingOf(project);
    const findings = [...standing.skills.flatMap((skill) => skill.findings), ...standing.findings];
    const usual = await nextStepIn(project, standing);
    const next = broken.length > 0 ? { command: "ratchet doctor", why: `after you mend: ${broken.join(", ")}` } : usual;
    return { ok: broken.length === 0, checks, findings, next };
  },
  exitCode: ({ ok }) => (ok ? 0 : 1),
});
