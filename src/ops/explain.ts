import { z } from "zod";
import type { Finding } from "../core/finding.js";
import { Judgment } from "../core/studies.js";
import { openProject } from "../project/project.js";
import { pickSkill } from "../skill/find.js";
import { Explained, Standings } from "../standing/types.js";
import { gather, orFinding } from "../status/gather.js";
import { judgmentsOf } from "../studies/judge.js";
import { agentFlags, skillName } from "./inputs.js";
import { defineOperation } from "./operation.js";

export const operation = defineOperation({
  input: z.strictObject({ skill: skillName, ...agentFlags }),
  positional: ["skill"],
  output: Standings.extend({ skills: z.array(Explained.extend({ judgments: z.array(Judgment) })) }),
  async run(asked, { directory }) {
    const project = await openProject(directory, asked);
    const skill = pickSkill(project.skills, asked.skill);
    const { skills, findings } = await gather(project);
    // What keeps the judgments from being read, such as a damaged ledger, is a finding.
    const unread: Finding[] = [];
    const judgments = (await orFinding(unread, "unreadable", () => judgmentsOf(project, skill))) ?? [];
    return {
      skills: skills.filter(({ path }) => path === skill.path).map((standing) => ({ ...standing, judgments })),
      findings: [...findings, ...unread.filter(({ message }) => !findings.some((each) => each.message === message))],
    };
  },
});
