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

export function discretionOf({ hidden, verdict, below, quotes = () => false }: Facts): Discretion {
  if (!hidden) return { open: true, shows: () => true, allows: () => true, quotes };
  const then = [...below, verdict]
    .flatMap(({ detail }) => detail.evidence?.cells ?? [])
    .filter(({ set }) => set === "heldout")
    .map((cell) => ({ skill: cell.skill, id: cell.case }));
  const cases = new Set([...hidden, ...then].map(({ skill, id }) => `${skill}\n${id}`));
  // An id of digits alone tells nothing, and would match every count.
  const ids = [...new Set([...hidden, ...then].map(({ id }) => id))].filter((id) => /\p{L}/u.test(id));
  const escaped = ids.map((id) => id.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"));
  const named = ids.length > 0 ? new RegExp(`(?<![\\w-])(?:${escaped.join("|")})(?![\\w-])`) : null;
  const inputs = hidden.map(({ input }) => input.trim()).filter(({ length }) => length >= TELLING_INPUT);
  return {
    open: false,
    quotes,
    shows: (cell) => !cases.has(`${cell.skill}\n${cell.case}`),
    allows: (text) => !named?.test(text) && !inputs.some((input) => text.includes(input)),
  };
}
