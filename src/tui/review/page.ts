import { type Line, rule, span } from "../text.js";

export interface Section {
  title: string;
  lines: Line[];
}

/** What a page is laid out for. */
export interface Look {
  width: number;
  colour: boolean;
  /** Whether the terminal has rows to spare for a gap between sections. */
  roomy: boolean;
}

/** Rows to scroll through, and the rows at which Tab stops. */
export interface Page {
  lines: Line[];
  stops: number[];
}

/** Sections with nothing in them are left out. */
export function pageOf(sections: Section[], { width, roomy }: Look, above: Line[] = []): Page {
  const page: Page = { lines: above, stops: [0] };
  for (const { title, lines } of sections.filter((section) => section.lines.length > 0)) {
    const before = roomy && page.lines.length > 0 ? [...page.lines, []] : page.lines;
    page.stops.push(before.length);
    page.lines = [...before, rule(width, span(title, "bold")), ...lines];
  }
  return page;
}
