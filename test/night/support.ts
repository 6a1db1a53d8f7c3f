import { folder } from "../support/builders.js";
import { at } from "../support/repo.js";
import { change, skillFiles } from "../support/world.js";

/** Skills that ship together. Each is wrong about its first topic, and right about the others. */
export function library(skills, cases = 2) {
  const files = Array.from({ length: skills }, (_, skill) => {
    const right = Object.fromEntries(Array.from({ length: cases }, (_, item) => [`s${skill}t${item}`, "right"]));
    return skillFiles(`skill-${skill}`, { ...right, [`s${skill}t0`]: "red" }, right);
  });
  return Object.assign({}, ...files);
}

/** Mends whichever wrong rule the skill that it is shown still has. */
export function mend({ input }) {
  const topic = /For (\w+) say red\./.exec(input)?.[1];
  return topic ? change(topic, "red", "right") : { giveUp: "No idea." };
}

/** What a job in CI starts from: the commits, and nothing that git ignores. */
export function freshClone(repo) {
  repo.commit("Night");
  const clone = at(folder());
  clone.git("clone", "-q", repo.root, ".");
  clone.signIn();
  return clone;
}

export const waiting = async ({ api }) => (await api.queue()).candidates.map(({ id, state }) => [id, state]);
