import { type Digest, digestText } from "../../ops/digest.js";
import { blocks, section } from "../layout.js";

export function view(digest: Digest): string {
  return blocks(nightText(digest), digest.accounts.length > 0 && "Next: ratchet review, or ratchet show <id>");
}

export function nightText(digest: Digest): string {
  const { opening, sections } = digestText(digest);
  return blocks(opening, ...sections.map(({ heading, items }) => section(heading, items)));
}
