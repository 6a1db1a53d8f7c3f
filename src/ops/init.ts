import { z } from "zod";
import { Provider, Role } from "../core/config.js";
import { locate, openProject } from "../project/project.js";
import { initialise } from "../setup/init.js";
import { Holding, holdingOf, nextSteps } from "../setup/inventory.js";
import { secretsOf } from "../setup/workflows.js";
import { RatchetError } from "../util/errors.js";
import { defineOperation } from "./operation.js";

export const operation = defineOperation({
  input: z.strictObject({
    provider: Provider.exclude(["command"]).optional().describe("The agent's provider"),
    model: z.string().min(1).optional().describe("The agent's model"),
    baseUrl: Role.shape.baseUrl,
    ci: z.enum(["github"]).optional().describe("Also write a nightly workflow and a pull-request check"),
  }),
  output: z.object({
    written: z.array(z.string()),
    kept: z.array(z.string()),
    skills: z.array(Holding),
    next: z.array(z.string()),
  }),
  abridged: true,
  async run({ provider, model, baseUrl, ci }, { directory }) {
    if (!provider && (model || baseUrl)) throw new RatchetError("input", "A model needs --provider too.");
    const files = initialise(await locate(directory), provider ? { provider, model, baseUrl } : null, ci !== undefined);
    const project = await openProject(directory);
    const skills: Holding[] = [];
    for (const skill of project.skills) skills.push(await holdingOf(project, skill));
    const secrets = secretsOf(project.config)
      .map((name) => `, and add the secret ${name}`)
      .join("");
    const onGitHub = ci
      ? ["commit .github", `on GitHub, let Actions create pull requests (Settings, Actions, General)${secrets}`]
      : [];
    return { ...files, skills, next: [...(await nextSteps(project, skills)), ...onGitHub] };
  },
});
