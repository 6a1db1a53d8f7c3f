import { resolve } from "node:path";
import { z } from "zod";
import { realPath } from "../core/reach.js";
import { CATALOGUE, type OperationName } from "../ops/catalogue.js";
import type { Entry, Operation } from "../ops/operation.js";
import { RatchetError } from "../util/errors.js";
import { isInside } from "../util/files.js";

interface Offer {
  /** The inputs that a client may give. One that an operation gains later is not offered until it is named here. */
  fields: string[];
  /** Those of them that may name a file or a folder. */
  paths?: string[];
  /** Needs the token even though it only reads. */
  private?: boolean;
}

const AGENT = ["provider", "model"];
const BOUNDED = [...AGENT, "concurrency", "maxCalls", "maxUsd", "maxMinutes", "dryRun", "resume"];
const SPENDING = [...BOUNDED, "repeats", "maxAttempts"];

/** Each name here is a route, and so a public promise. */
const OFFERED = {
  eval: { fields: ["skills", "arms", "cases", "tags", ...SPENDING] },
  improve: { fields: ["skill", ...SPENDING] },
  sweep: { fields: ["skills", ...SPENDING] },
  propose: { fields: ["skill", "from", "why", ...SPENDING], paths: ["from"] },
  queue: { fields: ["all", "skill", "owner", ...AGENT] },
  show: { fields: ["id", "transcripts", ...AGENT] },
  adopt: { fields: ["id", "reason", "force", "acceptTrade", ...AGENT] },
  reject: { fields: ["id", "reason"] },
  rollback: { fields: ["skill", "reason"] },
  log: { fields: ["skill", "limit"] },
  "ledger verify": { fields: [] },
  check: { fields: ["base", ...SPENDING] },
  retest: { fields: ["id", ...SPENDING] },
  calibrate: { fields: ["skill", ...SPENDING] },
  ablate: { fields: ["skill", ...SPENDING] },
  conflicts: { fields: ["deployment", ...SPENDING] },
  canary: { fields: ["skills", "tag", ...SPENDING] },
  regrade: { fields: ["run", ...BOUNDED] },
  judge: { fields: ["skill", "case", "run", "pass", "fail", "reason", ...AGENT] },
  "cases draft": { fields: ["skill", "count", "newOnly", ...BOUNDED] },
  "cases add": {
    fields: ["skill", "input", "contains", "notContains", "regex", "expect", "bad", "heldout", "shouldNotApply"],
  },
  // Drafts hold text from harvested transcripts, which is not in the repository.
  "cases list": { fields: ["skill"], private: true },
  "cases accept": { fields: ["ids", "all", "skill"] },
  "cases discard": { fields: ["ids", "all", "skill"] },
  status: { fields: AGENT },
  explain: { fields: ["skill", ...AGENT] },
  verify: { fields: AGENT },
  receipt: { fields: ["skill", ...AGENT] },
} satisfies Partial<Record<OperationName, Offer>>;

export interface Route extends Entry, Offer {
  name: string;
  path: string;
}

export const ROUTES: Route[] = Object.entries<Offer>(OFFERED).map(([name, offer]) => ({
  ...CATALOGUE[name as OperationName],
  ...offer,
  name,
  path: `/v1/${name.replace(" ", "/")}`,
}));

/** The part of an operation's input that a route offers. */
export function inputOf({ fields }: Route, { input }: Operation): z.ZodObject {
  return z.strictObject(Object.fromEntries(Object.entries(input.shape).filter(([key]) => fields.includes(key))));
}

/** Refuses a field that is not offered, and a path that leaves the repository, by name or through a link. */
export function requireOffered(
  { name, fields, paths = [] }: Route,
  input: Record<string, unknown>,
  root: string,
): void {
  const stranger = Object.keys(input).find((key) => !fields.includes(key));
  if (stranger !== undefined) {
    throw new RatchetError("input", `${name} takes no "${stranger}" over HTTP.`, {
      fix: fields.length > 0 ? `It takes: ${fields.join(", ")}.` : "It takes no input.",
    });
  }
  for (const key of paths) {
    const path = input[key];
    if (typeof path !== "string") continue;
    if (isInside(root, path) && isInside(root, realPath(resolve(root, path)) ?? path)) continue;
    throw new RatchetError("input", `${key}: Over HTTP, a path must stay in the repository.`);
  }
}

export function needsToken(route: Route): boolean {
  return route.effect !== "read" || route.private === true;
}
