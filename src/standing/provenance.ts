import { isRecord } from "../parse/document.js";
import { Provenance } from "./types.js";

/** Maps import ids to their sources. It is for the owner alone, so git must ignore it. */
export const SOURCES_FILE = "provenance.local.yaml";

const PARTS = [
  ["origin", /^[^\n/\\]{1,64}$/, "a short label, with no address or path"],
  ["id", /^[A-Za-z0-9][\w-]{3,63}$/, "4 to 64 letters, digits, hyphens or underscores"],
  ["relation", /^(adapted|reimplemented|merged)$/, "adapted, reimplemented or merged"],
] as const;

/** A skill's marker, or what is wrong with it. Neither, where it has none. */
export function provenanceOf(frontMatter: Record<string, unknown>): { marker: Provenance | null; problems: string[] } {
  const metadata = isRecord(frontMatter.metadata) ? frontMatter.metadata : {};
  const written = PARTS.map(([part]) => metadata[`provenance-${part}`]);
  if (written.every((value) => value === undefined)) {
    const nested = isRecord(metadata.provenance) || isRecord(frontMatter.provenance);
    return { marker: null, problems: nested ? ["A nested `provenance` is not read."] : [] };
  }
  const problems = PARTS.flatMap(([part, shape, wanted], index) => {
    const value = written[index];
    return typeof value === "string" && shape.test(value) ? [] : [`\`provenance-${part}\` must be ${wanted}.`];
  });
  const [origin, id, relation] = written;
  return { marker: problems.length > 0 ? null : Provenance.parse({ origin, id, relation }), problems };
}
