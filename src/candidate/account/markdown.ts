import { bullets, document, fenced, inline, table } from "../../util/markdown.js";
import { cutMiddle, plural } from "../../util/text.js";
import type { Account, Block, Section } from "./types.js";

/** GitHub refuses a body of more than 65,536 characters. */
const MOST_CHARACTERS = 60_000;
const MOST_ROWS = 100;

/** For a pull request, a digest or `candidates/`. What does not fit is left out from the end, and the text says so. */
export function accountMarkdown(account: Account, { commands = true, statistics = true } = {}): string {
  const { skill, id, status, summary, sections } = account;
  // Long changes share half of the room, so that what got worse is never pushed out.
  const patchRoom = MOST_CHARACTERS / 2 / (account.comesWith.length + 1);
  const written = (section: Section): string =>
    [`### ${inline(section.title)}`, ...section.blocks.map((block) => blockMarkdown(block, patchRoom))].join("\n\n");
  const shell = account.commands.map(({ label, command }) => `# ${label}\n${command}`).join("\n");
  const parts = [
    `## ${inline(`${skill} ${id}: ${status}`)}`,
    `**${inline(summary)}**`,
    ...sections.map(written),
    commands && shell && fenced(shell, "sh"),
    statistics &&
      `<details><summary>Statistics, and each case</summary>\n\n${account.statistics.map(written).join("\n\n")}\n\n</details>`,
  ];
  const rest = `The rest is too long for this place: run \`ratchet show ${id}\`.`;
  const fitting = parts.findLastIndex(
    (_, last) => document(...parts.slice(0, last + 1), rest).length <= MOST_CHARACTERS,
  );
  return document(...parts.slice(0, fitting + 1), fitting < parts.length - 1 && rest);
}

function blockMarkdown(block: Block, patchRoom: number): string {
  switch (block.kind) {
    case "text":
      return block.tone === "bad" ? `**${inline(block.text)}**` : inline(block.text);
    case "list":
      return bullets(block.items);
    case "diff":
      return fenced(cutMiddle(block.patch, patchRoom), "diff");
    case "answers": {
      // The bar sets a model's words apart from the labels, which they could imitate.
      const quoted = (label: string, text: string): string =>
        `${label.padEnd(6)} │ ${text.replace(/\r\n?|\n/g, "\n       │ ")}`;
      const example = [quoted("asked", block.input), quoted("before", block.before), quoted("after", block.after)];
      const why = block.why && `\n\n${inline(`Why ${block.case} failed ${block.failed} the change: ${block.why}`)}`;
      return fenced(example.join("\n")) + why;
    }
    case "table": {
      const rows = block.rows.slice(0, MOST_ROWS).map(({ cells }) => cells);
      const more = block.rows.length - rows.length;
      return table(block.header, rows) + (more > 0 ? `\n\nAnd ${plural(more, "more row")}.` : "");
    }
  }
}
