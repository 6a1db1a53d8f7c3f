import type { Output } from "../../ops/catalogue.js";
import { pairsOf } from "../../tui/pairs.js";
import { blocks, bold, dim, lines } from "../layout.js";
import { accountText, painted, sectionText, WIDTH } from "../parts/account.js";

export function view(candidate: Output<"show">): string {
  const { account, id, evidence } = candidate;
  const pairs = pairsOf(candidate, WIDTH, Number.POSITIVE_INFINITY);
  return blocks(
    accountText(account),
    ...account.statistics.map(sectionText),
    ...pairs.map(({ title, input, before, after }) => lines(bold(title), painted([...input, ...before, ...after]))),
    evidence && pairs.length === 0 && dim(`What the agent did on a case: ratchet transcript <case> --candidate ${id}`),
  );
}
