import { z } from "zod";
import { openProject } from "../loop/project.js";
import { gather } from "../loop/standing/gather.js";
import { pickSkill } from "../skill/find.js";
import { Explained, Standings } from "../standing/types.js";
import { agentFlags, skillName } from "./inputs.js";
import { defineOperation } from "./operation.js";

export const operation = defineOperation({
  input: z.strictObject({ skill: skillName, ...agentFlags }),
  positional: ["skill"],
  output: Standings.extend({ skills: z.array(Explained) }),
  async run(asked, { directory }) {
    const project = await openProject(directory, asked);
    const { path } = pickSkill(project.skills, asked.skill);
    const { skills, findings } = await gather(project);
    return { skills: skills.filter((skill) => skill.path === path), findings };
  },
});
