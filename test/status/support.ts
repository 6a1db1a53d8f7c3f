import { skillText } from "../support/builders.js";

export const workflow = (run, on = "[push, pull_request]") =>
  `on: ${on}\njobs:\n  skills:\n    runs-on: ubuntu-latest\n    steps:\n      - run: ${JSON.stringify(run)}\n`;

export const skill = (name, front = "") => ({
  [`skills/${name}/SKILL.md`]: skillText(name, "Be brief.").replace("\n---\n", `\n${front}\n---\n`),
});

export const suite = (name) => ({ [`suites/${name}/cases.yaml`]: "- id: one\n  input: Hello.\n  expected: [hello]\n" });

export const uses = (...names) => ({ "AGENTS.md": names.map((name) => `Use ratchet://skill/${name}.\n`).join("") });

export const codes = ({ findings }, level) =>
  findings.filter((finding) => !level || finding.level === level).map(({ code }) => code);

export async function standing(repo, name, flags = {}) {
  return (await repo.api.explain({ skill: name, ...flags })).skills[0];
}
