import { Writable } from "node:stream";

// The alternate screen, with no cursor, no wrapping at the edge, and pasted text marked.
const ENTER = "\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h";
const LEAVE = "\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[?1049l";

/**
 * Takes whole frames from Ink and paints the rows that changed. Left to itself, Ink answers each frame
 * that fills the terminal by clearing it, which flickers and erases the owner's scrollback.
 */
export class Screen extends Writable {
  readonly #terminal: NodeJS.WriteStream;
  #frame: string[] = [];
  #painted: string[] | null = null;

  constructor(terminal: NodeJS.WriteStream) {
    super({ decodeStrings: false });
    this.#terminal = terminal;
  }

  get columns(): number {
    return this.#terminal.columns || 80;
  }

  get rows(): number {
    return this.#terminal.rows || 24;
  }

  enter(): void {
    this.#terminal.write(ENTER);
    this.#painted = [];
    this.repaint();
  }

  readonly leave = (): void => {
    if (this.#painted) this.#terminal.write(LEAVE);
    this.#painted = null;
  };

  repaint(): void {
    this.#painted &&= [];
    this.#paint();
  }

  override _write(frame: string, _encoding: string, done: () => void): void {
    if (frame) this.#frame = frame.split("\n");
    this.#paint();
    done();
  }

  #paint(): void {
    const painted = this.#painted;
    if (!painted) return;
    const rows = this.#frame.slice(0, this.rows);
    const changes = rows.map((row, index) => (row === painted[index] ? "" : `\x1b[${index + 1};1H\x1b[2K${row}`));
    this.#terminal.write(changes.join(""));
    this.#painted = rows;
  }
}
