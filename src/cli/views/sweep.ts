import { type Digest, digestText } from "../../ops/digest.js";
import { blocks, section } from "../layout.js";

export function view(digest: Digest, next = "Next: ratchet review, or ratchet show <id>"): string {
  const { opening, sections } = digestText(digest);
  return blocks(
    opening,
    ...sections.map(({ heading, items }) => section(heading, items)),
    digest.accounts.length > 0 && next,
  );
}
