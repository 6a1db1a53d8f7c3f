import { z } from "zod";
import { plural } from "../util/text.js";
import { changedNeighbours, Neighbour, type NeighbourChange } from "./neighbours.js";

/** Everything that a measurement or a verdict depends on. When one of these changes, the evidence is stale. */
export const Bindings = z.object({
  /** The active skill's version. */
  skill: z.string(),
  /** Covers the files outside its folder that it refers to. Absent in records from before agents could read those. */
  shared: z.string().nullable().optional(),
  /** The co-deployed skills and their suites, by name. */
  neighbours: z.record(z.string(), Neighbour),
  /** Only in a record's file, in place of many neighbours: the stored file that lists them. */
  roster: z.string().optional(),
  /** The skills that the trials loaded. Set only where the body of any other cannot have reached the agent. */
  loaded: z.array(z.string()).optional(),
  /** Covers which of them ship together. */
  deployments: z.string(),
  suite: z.string().nullable(),
  product: z.object({ name: z.string(), version: z.string(), contract: z.string() }).nullable(),
  /** Covers the agent's settings apart from the model, and the files that its command names. */
  agent: z.string().nullable(),
  /** The judge's settings, where judgments gate. */
  judge: z.string().nullable(),
  /** The model that was asked for. */
  model: z.string().nullable(),
  /** The models that answered. For the present state, those of the latest run with the same agent and model. */
  answered: z.array(z.string()),
});
export type Bindings = z.infer<typeof Bindings>;

export const Moved = z.object({
  binding: z.enum(["skill", "neighbour", "suite", "contract", "agent", "judge", "model"]),
  message: z.string(),
  /** It bears only on the neighbours' cases, which a guard runs and a measurement does not. */
  guardOnly: z.literal(true).optional(),
});
export type Moved = z.infer<typeof Moved>;

export const reachesOwnCases = ({ guardOnly }: Moved): boolean => !guardOnly;

/** Records list many neighbours and cases, so those hashes are cut to 64 bits. */
export function boundHash(hash: string): string {
  return hash.slice(0, 16);
}

/** Which bindings differ. `guardedWith` says whether a neighbour's present version was tested beside this evidence. */
export function movedBindings(
  then: Bindings,
  now: Bindings,
  guardedWith: (neighbour: string, version: string) => boolean = () => false,
): Moved[] {
  const moved: Moved[] = [];
  const note = (differs: boolean, binding: Moved["binding"], message: string): void => {
    if (differs) moved.push({ binding, message });
  };
  note(then.skill !== now.skill, "skill", "The skill has changed.");
  const sharedMoved = then.shared !== undefined && now.shared !== undefined && then.shared !== now.shared;
  note(sharedMoved, "skill", "A file that the skill refers to has changed.");
  note(then.suite !== now.suite, "suite", "The suite has changed.");
  const product = ({ product }: Bindings): string => `${product?.name} ${product?.version} ${product?.contract}`;
  note(product(then) !== product(now), "contract", "The product or its contract has changed.");

  const changes = changedNeighbours(then, now);
  const reaching = changes.filter(({ name, change, version }) => {
    if (change === "body" && then.loaded && !then.loaded.includes(name)) return false;
    return (change !== "body" && change !== "skill") || !guardedWith(name, version);
  });
  moved.push(...movedNeighbours(reaching));
  const sameMembers = !changes.some(({ change }) => change === "joined" || change === "left");
  note(sameMembers && then.deployments !== now.deployments, "neighbour", "The deployments have changed.");

  note(then.agent !== now.agent, "agent", "The agent's settings have changed.");
  note(then.judge !== now.judge, "judge", "The judge's settings have changed.");
  note(
    then.model !== now.model,
    "model",
    `The model was ${then.model ?? "not named"} and is now ${now.model ?? "not named"}.`,
  );
  const newcomers = now.answered.filter((model) => !then.answered.includes(model));
  note(
    then.model === now.model && then.answered.length > 0 && newcomers.length > 0,
    "model",
    `${then.answered.join(", ")} answered then, and ${newcomers.join(", ")} has answered since.`,
  );
  return moved;
}

const NEIGHBOURS_NAMED = 2;

const SAID: Record<NeighbourChange["change"], (name: string) => string> = {
  joined: (name) => `${name} now ships with this skill.`,
  left: (name) => `${name} no longer ships with this skill.`,
  skill: (name) => `The co-deployed skill ${name} has changed.`,
  body: (name) => `The co-deployed skill ${name} has changed.`,
  shared: (name) => `A file that the co-deployed skill ${name} refers to has changed.`,
  suite: (name) => `The suite of the co-deployed skill ${name} has changed.`,
};

function movedNeighbours(changes: NeighbourChange[]): Moved[] {
  return [false, true].flatMap((ofSuite) => {
    const these = changes.filter(({ change }) => (change === "suite") === ofSuite);
    const messages = these.slice(0, NEIGHBOURS_NAMED).map(({ name, change }) => SAID[change](name));
    const more = plural(these.length - messages.length, "more co-deployed skill");
    if (these.length > messages.length)
      messages.push(`There are changes to ${ofSuite ? "the suites of " : ""}${more}.`);
    return messages.map((message): Moved => ({ binding: "neighbour", message, ...(ofSuite && { guardOnly: true }) }));
  });
}
