import { patchRows } from "../candidate/account/diff.js";
import { type Content, html } from "./html.js";

const MOST_CHARACTERS = 20_000;

/** A unified patch, with the changed words marked. `whole` names the file that has all of a long one. */
export function diffView(patch: string, whole: string): Content {
  let room = MOST_CHARACTERS;
  const rows = patchRows(patch).map(({ kind, pieces }) => {
    if (room < 0) return null;
    const words = pieces.map(({ text, changed }) => {
      const kept = text.slice(0, Math.max(0, room));
      room -= text.length + 1;
      return !changed || !kept ? kept : kind === "added" ? html`<ins>${kept}</ins>` : html`<del>${kept}</del>`;
    });
    return html`<div class="${kind}">${words}</div>`;
  });
  return html`<div class="diff">${rows}</div>
    ${room < 0 && html`<p class="alert">The change goes on. Read all of it in ${whole}.</p>`}`;
}
