import type { Tone } from "../candidate/account/types.js";
import { printable } from "../util/text.js";

/** Markup that we wrote. Everything else that goes into a page is text. */
export class Html {
  constructor(readonly markup: string) {}
}

export type Content = Html | string | number | false | null | undefined | Content[];

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#39;" };

/** A template whose values are escaped. Its own line breaks and indentation are left out. */
export function html(parts: TemplateStringsArray, ...values: Content[]): Html {
  return new Html(parts.map((part, index) => part.replace(/\n\s*/g, "") + markupOf(values[index])).join(""));
}

function markupOf(content: Content): string {
  if (content instanceof Html) return content.markup;
  if (Array.isArray(content)) return content.map(markupOf).join("");
  if (content === false || content === null || content === undefined) return "";
  return printable(String(content)).replace(/[&<>"']/g, (character) => ENTITIES[character] ?? "");
}

export function badge(text: string, tone: Tone = "plain"): Html {
  return html`<span class="badge ${tone}">${text}</span>`;
}

/** A heading and its list, or nothing if the list is empty. */
export function bullets(heading: string, items: readonly Content[], style = ""): Content {
  return (
    items.length > 0 &&
    html`<div class="points ${style}"><h4>${heading}</h4><ul>${items.map((item) => html`<li>${item}</li>`)}</ul></div>`
  );
}

export function table(header: string[], rows: Content[][]): Html {
  return html`<div class="scroll"><table>
    <thead><tr>${header.map((name) => html`<th>${name}</th>`)}</tr></thead>
    <tbody>${rows.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>`)}</tbody>
  </table></div>`;
}

/** One click selects all of it. */
export function command(label: string, text: string): Html {
  return html`<p class="command"><span>${label}</span><code>${text}</code></p>`;
}

export function note(text: Content): Content {
  return text && html`<p class="note">${text}</p>`;
}

/** In UTC, so that the page reads the same everywhere. */
export function time(at: string): string {
  return `${at.slice(0, 10)} ${at.slice(11, 16)} UTC`;
}
