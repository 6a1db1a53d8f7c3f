import type { ComparedCell } from "../../core/evidence.js";
import type { Facts } from "./types.js";

/** What one reader may see of held-out cases. */
export interface Discretion {
  /** Whether the reader may see everything. */
  open: boolean;
  shows(cell: ComparedCell): boolean;
  /** Whether a free text names no held-out case and quotes none. */
  allows(text: string): boolean;
  quotes(text: string): boolean;
}

/** A shorter input, such as "hello", turns up in other texts by chance. */
const TELLING_INPUT = 16;

/** Finds the ids of these cases in a text. An id of digits alone tells nothing, and would match every count. */
export function namePattern(cases: { id: string }[]): RegExp {
  const ids = [...new Set(cases.map(({ id }) => id))].filter((id) => /\p{L}/u.test(id));
  const escaped = ids.map((id) => id.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"));
  return new RegExp(`(?:held-out )?(?<![\\w-])(?:${escaped.join("|") || "(?!)"})(?![\\w-])`, "g");
}

export function discretionOf({ hidden, verdict, below, quotes = () => false }: Facts): Discretion {
  if (!hidden) return { open: true, shows: () => true, allows: () => true, quotes };
  const then = [...below, verdict]
    .flatMap(({ detail }) => detail.evidence?.cells ?? [])
    .filter(({ set }) => set === "heldout")
    .map((cell) => ({ skill: cell.skill, id: cell.case }));
  const cases = new Set([...hidden, ...then].map(({ skill, id }) => `${skill}\n${id}`));
  const named = namePattern([...hidden, ...then]);
  const inputs = hidden.map(({ input }) => input.trim()).filter(({ length }) => length >= TELLING_INPUT);
  return {
    open: false,
    quotes,
    shows: (cell) => !cases.has(`${cell.skill}\n${cell.case}`),
    allows: (text) => text.search(named) < 0 && !inputs.some((input) => text.includes(input)),
  };
}
