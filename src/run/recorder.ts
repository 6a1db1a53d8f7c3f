import type { Bindings } from "../core/bindings.js";
import type { BodyOf, LedgerRecord, RecordType } from "../core/record.js";
import { agentBindings } from "../project/bindings.js";
import { Project } from "../project/project.js";
import { hashOf } from "../util/hash.js";

type Study = BodyOf<"study">;

/** A run's side of the ledger: what it knows of other runs, and the records that it adds. It spends nothing. */
export abstract class Recorder {
  /** The records of other runs. A resumed run must plan as it did before it wrote its own. */
  readonly history: LedgerRecord[];
  /** HEAD, if nothing outside `ledger/` and `candidates/` differed from it when the run began. */
  readonly commit: Promise<string | null>;
  readonly #recorded: Map<string, LedgerRecord>;

  constructor(
    readonly project: Project,
    readonly id: string,
  ) {
    const { ledger } = project;
    this.commit = project
      .head()
      .then(async (head) => ((await project.differsFrom(head)) ? null : head))
      .catch(() => null);
    const isOwn = (record: LedgerRecord): boolean => "run" in record && record.run === id;
    this.history = ledger.records().filter((record) => !isOwn(record));
    this.#recorded = new Map(
      ledger
        .records()
        .filter(isOwn)
        .map((record) => [contentOf(record), record]),
    );
  }

  /** The models that have answered in this run. */
  protected abstract get answered(): ReadonlySet<string>;

  /** Bindings with the models that have answered in this run. */
  bound<T extends Pick<Bindings, "answered">>(bindings: T): T {
    const { answered } = this;
    return answered.size > 0 ? { ...bindings, answered: [...answered].sort() } : bindings;
  }

  /** The project as it is now. A run is long, and its verdicts may be stale by the time that it ends. */
  current(): Project {
    const { project } = this;
    const current = new Project(project, project.config, project.ledger);
    current.answered = this.bound(agentBindings(project)).answered;
    return current;
  }

  /** Appends a record, unless this run wrote the same one before it was interrupted. */
  record<T extends RecordType>(body: { type: T } & BodyOf<T>): LedgerRecord<T> {
    return (this.#recorded.get(contentOf(body)) ?? this.project.ledger.append<T>(body)) as LedgerRecord<T>;
  }

  /** Records what a study found of one skill. */
  study(kind: string, skill: string, found: Pick<Study, "bindings" | "summary" | "detail"> & Partial<Study>): void {
    this.record({ type: "study", kind, run: this.id, skill, mode: "eval", consulted: [], ...found });
  }
}

/** What a record says, apart from its place in the ledger and what other scopes had done by then. */
function contentOf(record: object): string {
  const apart = new Set(["format", "hash", "at", "parents", "detail", "commit"]);
  return hashOf(Object.fromEntries(Object.entries(record).filter(([key]) => !apart.has(key))));
}
