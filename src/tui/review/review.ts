import type { Emit } from "../../core/events.js";
import { lastNight } from "../../core/record.js";
import { recordText } from "../../core/record-text.js";
import { messageOf } from "../../util/errors.js";
import { Activity } from "../activity.js";
import type { Line, Style } from "../text.js";
import { Operations, type Shown } from "./data.js";
import { type Entry, entriesOf, TABS, type Tab } from "./entries.js";
import { type Look, type Page, pageOf } from "./page.js";
import { proposalPage } from "./proposal.js";

export interface ReviewOptions {
  directory: string;
  /** `owner`, `skill`, and the flags of the commands that spend. */
  flags: Record<string, unknown>;
  colour: boolean;
  /** Ends the review, once its work has stopped. */
  signal: AbortSignal;
  /** Gives the terminal to the owner's editor until it ends, and throws if it fails. */
  runEditor(files: string[]): void;
}

export interface Prompt {
  title: string;
  lines(width: number): Line[];
  /** What has been typed, or null for a question that takes y or n. */
  text: string | null;
  /** The keys that such a question takes in place of those, with their meanings. The answer is the key. */
  choices?: Record<string, string>;
  answer(given: string | null): void;
}

export interface Work {
  label: string;
  /** Whether it calls a model. Only such work is long, and can be stopped. */
  spends: boolean;
  activity: Activity;
  controller: AbortController;
}

/** All that the review shows. It lives outside React, so that keys which arrive together each see the last one's effect. */
export class Review {
  readonly options: ReviewOptions;
  size = { columns: 80, rows: 24 };
  tab: Tab = TABS[0];
  /** The last night's cost and outcome. */
  night = "";
  filter = "";
  filtering = false;
  opened: { entry: Entry; proposal?: Shown } | null = null;
  scroll = 0;
  help = false;
  prompt: Prompt | null = null;
  work: Work | null = null;
  message: { text: string; style?: Style } | null = null;
  /** What is printed after the review: the decisions made, and where each edit is kept. */
  readonly epilogue = new Map<string, string>();
  /** Reasons whose decision failed, so that they need not be typed again. */
  readonly unsent = new Map<string, string>();
  readonly ended: Promise<void>;
  #end = (): void => {};
  #quitting = false;
  #entries = entriesOf({ candidates: [], records: [], drafts: [] });
  #cursors = new Map<Tab, number>();
  #page: { of: unknown; size: unknown; page: Page } | undefined;
  #version = 0;
  readonly #listeners = new Set<() => void>();

  constructor(options: ReviewOptions) {
    this.options = options;
    this.ended = new Promise((resolve) => {
      this.#end = resolve;
    });
    options.signal.addEventListener("abort", () => this.quit());
  }

  readonly version = (): number => this.#version;

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };

  changed(): void {
    this.#version++;
    for (const listener of this.#listeners) listener();
  }

  entries(tab = this.tab): Entry[] {
    const words = this.filter.toLowerCase().split(" ").filter(Boolean);
    if (words.length === 0) return this.#entries[tab];
    return this.#entries[tab].filter(({ row }) => {
      const text = row.reduce((all, each) => all + each.text, "").toLowerCase();
      return words.every((word) => text.includes(word));
    });
  }

  get cursor(): number {
    return Math.max(0, Math.min(this.#cursors.get(this.tab) ?? 0, this.entries().length - 1));
  }

  set cursor(index: number) {
    this.#cursors.set(this.tab, Math.max(0, Math.min(index, this.entries().length - 1)));
  }

  get look(): Look {
    return { width: this.size.columns, colour: this.options.colour, roomy: this.size.rows >= 36 };
  }

  /** What is open, laid out for this size. */
  page(): Page {
    const { opened, size, look } = this;
    if (this.#page?.of !== opened || this.#page.size !== size) {
      const page = opened?.proposal
        ? proposalPage(opened.proposal, look)
        : pageOf(opened?.entry.sections(look) ?? [], look);
      this.#page = { of: opened, size, page };
    }
    return this.#page.page;
  }

  say(text: string, style?: Style): void {
    this.message = { text, style };
  }

  async reload(): Promise<void> {
    const listing = await this.working("Reading the queue", (operations) => operations.listing());
    this.#entries = entriesOf(listing);
    const night = lastNight(listing.records);
    this.night = night ? `The last ${recordText(night)}` : "";
  }

  async open(entry: Entry): Promise<void> {
    const { candidate } = entry;
    const proposal = candidate
      ? await this.working(`Opening ${candidate}`, (operations) =>
          operations.call("show", { id: candidate, transcripts: true }),
        )
      : undefined;
    this.opened = { entry, proposal };
    this.scroll = 0;
  }

  /** Null when the owner backs out. */
  ask(prompt: Omit<Prompt, "answer">): Promise<string | null> {
    if (this.#quitting) return Promise.resolve(null);
    return new Promise((resolve) => {
      this.prompt = {
        ...prompt,
        answer: (given) => {
          this.prompt = null;
          resolve(given);
        },
      };
      this.changed();
    });
  }

  async working<T>(label: string, job: (operations: Operations) => Promise<T>, spends = false): Promise<T> {
    const work = { label, spends, activity: new Activity(), controller: new AbortController() };
    const emit: Emit = (event) => {
      work.activity.take(event);
      if (event.type === "note" && !spends) this.say(event.message, "warn");
    };
    const { directory, flags } = this.options;
    const timer = spends ? setInterval(() => this.changed(), 125) : undefined;
    this.work = work;
    this.changed();
    try {
      return await job(new Operations(flags, { directory, emit, signal: work.controller.signal }));
    } finally {
      clearInterval(timer);
      this.work = null;
    }
  }

  /** Runs what a key asked for. A failure becomes a message, and the review goes on. */
  async act(action: () => Promise<void>): Promise<void> {
    await action().catch((error) => this.say(messageOf(error), "bad"));
    if (this.#quitting) this.#end();
    this.changed();
  }

  /** Work in hand is stopped or finished first, so that no decision is left half made. */
  quit(): void {
    this.#quitting = true;
    this.prompt?.answer(null);
    if (this.work) this.work.controller.abort();
    else this.#end();
  }
}
