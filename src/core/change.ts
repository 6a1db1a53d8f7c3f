import { hashOf } from "../util/hash.js";

/**
 * Names a change by the lines that it takes out and puts in, so the name is the same on any base, in any clone and
 * under any name of the skill. Null where the lines do not tell changes apart: a binary file, or lines that only move.
 */
export function changeIn(patch: string): string | null {
  if (/^Binary files /m.test(patch)) return null;
  const lines = patch.replace(/^--- .*\n\+\+\+ .*\n(?=@@|--- |$)/gm, "").split("\n");
  const marked = (sign: string): Set<string> =>
    new Set(lines.flatMap((line) => (line.startsWith(sign) && line.slice(1).replace(/\s+/g, " ").trim()) || []));
  const [out, into] = [marked("-"), marked("+")];
  const net = [[...out].filter((line) => !into.has(line)), [...into].filter((line) => !out.has(line))];
  return net.flat().length > 0 ? hashOf(net).slice(0, 16) : null;
}
