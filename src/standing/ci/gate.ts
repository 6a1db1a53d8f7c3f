import type { GateEvidence } from "../types.js";

/** Null is unknown. */
export type Truth = boolean | null;

/** The repository as CI sees it. Paths start from the top of the git repository. */
export interface Checkout {
  /** Null where the file is absent or cannot be read. */
  read(path: string): string | null;
  /** Whether `ratchet verify`, started in this folder, would judge this project. */
  isProject(folder: string): boolean;
}

/** Something that stands between a change and a failed build. `holds` says whether the gate works all the same. */
export interface Condition {
  holds: Truth;
  why: string;
}

/** A way from a script to `ratchet verify`, or to something that could hide it. */
export interface Route {
  via: string[];
  conditions: Condition[];
}

/** A CI job that runs `ratchet verify`, or may. */
export interface Gate extends Pick<GateEvidence, "file" | "job" | "via"> {
  judge(changedPath: string): Pick<GateEvidence, "enforces" | "why">;
}

export function anyOf(truths: Truth[]): Truth {
  return truths.includes(true) || (truths.includes(null) ? null : false);
}

export function allOf(truths: Truth[]): Truth {
  return !truths.includes(false) && (truths.includes(null) ? null : true);
}

export function unknownRoute(why: string): Route {
  return { via: [], conditions: [{ holds: null, why }] };
}

export function under(routes: Route[], conditions: Condition[], via: string[] = []): Route[] {
  return routes.map((route) => ({ via: [...via, ...route.via], conditions: [...conditions, ...route.conditions] }));
}

export function gateOf(file: string, job: string | null, route: Route, selects = (_path: string): Truth => true): Gate {
  return {
    file,
    job,
    via: route.via,
    judge(path) {
      const holds = selects(path);
      const why =
        holds === null
          ? "Its conditions cannot be decided from the files."
          : "A change to the skill does not select it.";
      const conditions = [...route.conditions, { holds, why }];
      const enforces = allOf(conditions.map((condition) => condition.holds));
      if (enforces) return { enforces, why: "It runs `ratchet verify`, and a change to the skill selects it." };
      return { enforces, why: conditions.find((condition) => condition.holds === enforces)?.why ?? why };
    },
  };
}

/** The strings of a YAML value that may be one string or nested lists of them. */
export function stringsOf(value: unknown): string[] {
  return Array.isArray(value) ? value.flatMap(stringsOf) : typeof value === "string" ? [value] : [];
}
