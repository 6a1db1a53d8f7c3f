import { z } from "zod";

/** Everything that a measurement or a verdict depends on. When one of these changes, the evidence is stale. */
export const Bindings = z.object({
  /** The active skill's version. */
  skill: z.string(),
  /** The co-deployed skills and their suites, by name, as `boundHash` gives them. */
  neighbours: z.record(z.string(), z.object({ version: z.string(), suite: z.string().nullable() })),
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
});
export type Moved = z.infer<typeof Moved>;

/** Every record lists every neighbour, so their hashes are cut to 64 bits. */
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
  note(then.suite !== now.suite, "suite", "The suite has changed.");
  const product = ({ product }: Bindings): string => `${product?.name} ${product?.version} ${product?.contract}`;
  note(product(then) !== product(now), "contract", "The product or its contract has changed.");

  let sameCompany = true;
  for (const name of new Set([...Object.keys(then.neighbours), ...Object.keys(now.neighbours)])) {
    const [was, is] = [then, now].map(({ neighbours }) => (Object.hasOwn(neighbours, name) ? neighbours[name] : null));
    if (was && is) {
      const changed = was.version !== is.version && !guardedWith(name, is.version);
      note(changed, "neighbour", `The co-deployed skill ${name} has changed.`);
      note(was.suite !== is.suite, "neighbour", `The suite of the co-deployed skill ${name} has changed.`);
    } else {
      sameCompany = false;
      note(true, "neighbour", `${name} ${is ? "now ships" : "no longer ships"} with this skill.`);
    }
  }
  note(sameCompany && then.deployments !== now.deployments, "neighbour", "The deployments have changed.");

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
