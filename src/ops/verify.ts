import { z } from "zod";
import { standingSince } from "../check/debts.js";
import { openProject } from "../project/project.js";
import { Standings } from "../standing/types.js";
import { standingOf } from "../status/gather.js";
import { agentFlags } from "./inputs.js";
import { defineOperation } from "./operation.js";

export const operation = defineOperation({
  input: z.strictObject({
    base: z.string().min(1).optional().describe("Only warn of failures that the merge base with this git ref has too"),
    ...agentFlags,
  }),
  output: Standings.extend({ ok: z.boolean() }),
  abridged: true,
  async run(asked, { directory }) {
    const project = await openProject(directory, asked);
    const { skills, findings } = await (asked.base ? standingSince(project, asked.base) : standingOf(project));
    const all = [...findings, ...skills.flatMap((skill) => skill.findings)];
    return { ok: all.every(({ level }) => level !== "error"), skills, findings };
  },
  exitCode: ({ ok }) => (ok ? 0 : 1),
});
