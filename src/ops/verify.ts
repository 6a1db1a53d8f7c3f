import { z } from "zod";
import { openProject } from "../project/project.js";
import { Standings } from "../standing/types.js";
import { standingOf } from "../status/gather.js";
import { agentFlags } from "./inputs.js";
import { defineOperation } from "./operation.js";

export const operation = defineOperation({
  input: z.strictObject(agentFlags),
  output: Standings.extend({ ok: z.boolean() }),
  abridged: true,
  async run(asked, { directory }) {
    const { skills, findings } = await standingOf(await openProject(directory, asked));
    const all = [...findings, ...skills.flatMap((skill) => skill.findings)];
    return { ok: all.every(({ level }) => level !== "error"), skills, findings };
  },
  exitCode: ({ ok }) => (ok ? 0 : 1),
});
