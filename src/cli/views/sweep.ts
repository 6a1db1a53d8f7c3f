import { type Digest, digestText } from "../../ops/digest.js";
import { blocks, lines, section } from "../layout.js";

export function view(digest: Digest, next = "Next: ratchet review"): string {
  const { sections, closing } = digestText(digest);
  const queued = digest.skills.some(({ outcome }) => outcome === "queued");
  return blocks(...sections.map(({ heading, items }) => section(heading, items)), lines(closing, queued && next));
}
