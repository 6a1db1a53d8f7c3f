import { skillText } from "./builders.js";
import { obey, rules, skillFiles } from "./world.js";

export const SKILL = "skills/colours/SKILL.md";
export const RIGHT = { sky: "blue", grass: "green", snow: "white" };
/** A skill that passes all of its cases. */
export const SOUND = skillFiles("colours", RIGHT, RIGHT);
export const SHAPES = skillFiles("shapes", { ball: "round", die: "square" }, { ball: "round" });

export const saying = (answers, name = "colours") => ({ [`skills/${name}/SKILL.md`]: skillText(name, rules(answers)) });

export const recordsOfKind = async (repo, kind) =>
  (await repo.api.log()).records.filter((record) => record.kind === kind);

/** An agent that loads the skills which `choose` names, and then obeys them. */
export const loading = (choose) => (request) => {
  const loaded = request.messages.filter(({ role }) => role === "tool").map(({ text }) => text);
  const names = choose(request).filter((name) => request.system.includes(`- ${name}:`));
  if (loaded.length > 0 || names.length === 0) return obey({ system: loaded.join("\n"), input: request.input });
  return { toolCalls: names.map((name) => ({ name: "load_skill", args: { name } })) };
};
export const byTopic = ({ input }) => [/ball|die/.test(input) ? "shapes" : "colours"];
export const ON_DEMAND = { loading: "on-demand" };
