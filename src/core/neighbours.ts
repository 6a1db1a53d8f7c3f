import { z } from "zod";

/** A co-deployed skill as evidence is bound to it. Each hash is a `boundHash`. */
export const Neighbour = z.object({
  version: z.string(),
  suite: z.string().nullable(),
  /** Covers all of the skill but the body of its SKILL.md, which an agent sees only by loading it. */
  outline: z.string().optional(),
  /** Covers the files outside its folder that it refers to. */
  shared: z.string().optional(),
});
export type Neighbour = z.infer<typeof Neighbour>;

/** Skills that ship together, by name. They all share one, so a library's bindings grow in line with its size. */
export type Roster = Record<string, Neighbour>;

interface HasNeighbours {
  neighbours: Roster;
}

/** A skill's place in a roster. The others are its neighbours. */
interface Place {
  roster(): Roster;
  skill: string;
}

const places = new WeakMap<object, Place>();

/** Gives `fields` its `neighbours`. They are listed only if something reads them; `changedNeighbours` does not. */
export function withNeighbours<T extends object>(fields: T, place: Place): T & HasNeighbours {
  let listed: Roster | undefined;
  const bindings = {
    ...fields,
    get neighbours(): Roster {
      listed ??= Object.fromEntries(Object.entries(place.roster()).filter(([name]) => name !== place.skill));
      // A copy of the bindings keeps this list, and through it the place.
      places.set(listed, place);
      return listed;
    },
  };
  places.set(bindings, place);
  return bindings;
}

/** Undefined where the neighbours were listed one by one. */
export function placeOf(bindings: HasNeighbours): Place | undefined {
  return places.get(bindings) ?? places.get(bindings.neighbours);
}

export interface NeighbourChange {
  name: string;
  /** `body`: only the body of its SKILL.md. `skill`: more of its folder, or the record is too old to tell. */
  change: "joined" | "left" | "skill" | "body" | "shared" | "suite";
  /** Its present version, or its last if it has left. */
  version: string;
}

const compared = new WeakMap<Roster, WeakMap<Roster, NeighbourChange[]>>();

/** A neighbour whose own files and suite have both changed is named twice. */
export function changedNeighbours(then: HasNeighbours, now: HasNeighbours): NeighbourChange[] {
  const [from, to] = [placeOf(then), placeOf(now)];
  const [was, is] = [from?.roster() ?? then.neighbours, to?.roster() ?? now.neighbours];
  const known = compared.get(was) ?? new WeakMap<Roster, NeighbourChange[]>();
  const changes = known.get(is) ?? changesBetween(was, is);
  if (from && to) compared.set(was, known.set(is, changes));
  return changes.filter(({ name }) => name !== from?.skill && name !== to?.skill);
}

function changesBetween(then: Roster, now: Roster): NeighbourChange[] {
  const changes: NeighbourChange[] = [];
  for (const [name, was] of Object.entries(then)) {
    const is = Object.hasOwn(now, name) ? now[name] : undefined;
    const note = (change: NeighbourChange["change"]) => changes.push({ name, change, version: (is ?? was).version });
    if (!is) {
      note("left");
      continue;
    }
    if (was.version !== is.version) note(was.outline && was.outline === is.outline ? "body" : "skill");
    // Where the text differs it may refer to other files. A record with no outline is older than shared files.
    else if (was.outline && is.outline && was.shared !== is.shared) note("shared");
    if (was.suite !== is.suite) note("suite");
  }
  for (const [name, { version }] of Object.entries(now)) {
    if (!Object.hasOwn(then, name)) changes.push({ name, change: "joined", version });
  }
  return changes;
}
