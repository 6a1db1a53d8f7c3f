import { diffWordsWithSpace } from "diff";
import { type Content, type Html, html, note } from "./html.js";

const MOST_CHARACTERS = 20_000;
const MOST_EDITS = 400;

/** A unified patch, with the changed words marked. `whole` names the file that has all of a long one. */
export function diffView(patch: string, whole: string): Content {
  if (patch === "") return note("It could not be applied, or changes nothing.");
  const lines = patch
    .slice(0, MOST_CHARACTERS)
    .replace(/\r?\n$/, "")
    .split(/\r?\n/);
  const rows: Content[] = [];
  let removed: string[] = [];
  let added: string[] = [];
  const flush = (): void => {
    rows.push(changeRows(removed, added));
    [removed, added] = [[], []];
  };
  // A hunk's lines are counted, so that a line of the skill cannot pass for a file's heading.
  let left = 0;
  for (const [index, line] of lines.entries()) {
    if (line.startsWith("\\")) continue;
    if (left > 0 && /^[-+]/.test(line)) {
      (line.startsWith("-") ? removed : added).push(line.slice(1));
      left--;
      continue;
    }
    flush();
    const hunk = left > 0 ? null : /^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@/.exec(line);
    if (left > 0) rows.push(html`<div class="same">${line.slice(1)}</div>`);
    else if (hunk) rows.push(html`<div class="place">line ${Math.max(1, Number(hunk[1]))}</div>`);
    else if (line.startsWith("+++ ")) rows.push(html`<div class="file">${fileOf(lines[index - 1] ?? "", line)}</div>`);
    else if (!line.startsWith("--- ")) rows.push(html`<div class="file">${line}</div>`);
    left = hunk ? Number(hunk[2] ?? 1) + Number(hunk[3] ?? 1) : Math.max(0, left - 2);
  }
  flush();
  return html`<div class="diff">${rows}</div>
    ${patch.length > MOST_CHARACTERS && html`<p class="alert">The change goes on. Read all of it in ${whole}.</p>`}`;
}

function fileOf(from: string, to: string): string {
  const name = (line: string): string => line.slice(4).replace(/^[ab]\//, "");
  return to === "+++ /dev/null" ? `${name(from)} (deleted)` : `${name(to)}${from === "--- /dev/null" ? " (new)" : ""}`;
}

function changeRows(removed: string[], added: string[]): Content {
  const [before, after] = [removed.join("\n"), added.join("\n")];
  const words = before && after ? diffWordsWithSpace(before, after, { maxEditLength: MOST_EDITS }) : undefined;
  const marked = (side: "removed" | "added", text: string): Content =>
    words?.map((word) => (word[side] ? mark(side, word.value) : !word.added && !word.removed && word.value)) ??
    mark(side, text);
  return [
    removed.length > 0 && html`<div class="removed">${marked("removed", before)}</div>`,
    added.length > 0 && html`<div class="added">${marked("added", after)}</div>`,
  ];
}

function mark(side: "removed" | "added", text: string): Html {
  return side === "removed" ? html`<del>${text}</del>` : html`<ins>${text}</ins>`;
}
