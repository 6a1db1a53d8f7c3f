import type { Section as Told } from "../../candidate/account/types.js";
import { blockLines } from "../account.js";
import { pairsOf } from "../pairs.js";
import { beside, half, type Line, paragraph } from "../text.js";
import type { Shown } from "./data.js";
import { type Look, type Page, pageOf, type Section } from "./page.js";

const TWO_COLUMNS = 140;
const MOST_PAIRS = 30;
const LONGEST_STEP = 400;

function sectionsOf(told: Told[], { width, colour }: Look): Section[] {
  return told.map(({ title, blocks }) => ({
    title,
    lines: blocks.flatMap((block) => blockLines(block, width, colour)),
  }));
}

/** The account, then its statistics, then the transcripts. A wide terminal has the first two side by side. */
export function proposalPage(candidate: Shown, look: Look): Page {
  const { sections, statistics } = candidate.account;
  const transcripts = transcriptSections(candidate, look.width);
  if (look.width < TWO_COLUMNS || !candidate.evidence) {
    return pageOf([...sectionsOf([...sections, ...statistics], look), ...transcripts], look);
  }
  const column = { ...look, width: half(look.width) };
  const linesOf = (told: Told[]): Line[] => pageOf(sectionsOf(told, column), column).lines;
  return pageOf(transcripts, look, beside(linesOf(sections), linesOf(statistics), look.width));
}

function transcriptSections(candidate: Shown, width: number): Section[] {
  const pairs = pairsOf(candidate, half(width), LONGEST_STEP);
  const sections = pairs
    .slice(0, MOST_PAIRS)
    .map(({ title, input, before, after }) => ({ title, lines: [...input, ...beside(before, after, width)] }));
  const absent = pairs.length === 0 && candidate.evidence?.cells.some(({ mark, after }) => mark || after.failed > 0);
  const note = absent
    ? "They are not here. A dropped candidate's stay on the machine that ran it."
    : pairs.length > MOST_PAIRS && `${pairs.length - MOST_PAIRS} more: ratchet show ${candidate.id} --transcripts`;
  return note ? [...sections, { title: "Transcripts", lines: paragraph(note, width, "dim") }] : sections;
}
