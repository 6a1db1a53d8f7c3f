import type { Candidate } from "../../core/candidate.js";
import { CATALOGUE, type OperationName } from "../../ops/catalogue.js";
import type { Context, Entry, OutputOf } from "../../ops/operation.js";
import { perform } from "../../ops/perform.js";
import type { Estimate } from "../../run/estimate.js";
import { messageOf } from "../../util/errors.js";

type Output<Name extends OperationName> = OutputOf<Awaited<ReturnType<(typeof CATALOGUE)[Name]["load"]>>["operation"]>;

export type Shown = Output<"show">;
export type Draft = Output<"cases list">["drafts"][number];
export type Logged = Output<"log">["records"][number];

export interface Listing {
  candidates: Candidate[];
  records: Logged[];
  drafts: Draft[];
}

export interface Proposal {
  candidate: Shown;
  /** The candidates that adopting this one would adopt too, oldest first. */
  ancestors: Shown[];
}

/** The review's one way to read or change anything: the operations that the commands run. */
export class Operations {
  readonly #flags: Record<string, unknown>;
  readonly #context: Context;

  /** Each operation is given those of the review's flags that it takes. */
  constructor(flags: Record<string, unknown>, context: Context) {
    this.#flags = flags;
    this.#context = context;
  }

  async call<Name extends OperationName>(name: Name, input: object): Promise<Output<Name>> {
    const { operation } = await (CATALOGUE[name] as Entry).load();
    const flags = Object.entries(this.#flags).filter(([key]) => key in operation.input.shape);
    return (await perform(operation, { ...Object.fromEntries(flags), ...input }, this.#context)).output as Output<Name>;
  }

  async estimate(name: OperationName, input: object): Promise<Estimate> {
    return (await this.call(name, { ...input, dryRun: true })) as unknown as Estimate;
  }

  async listing(): Promise<Listing> {
    const { candidates } = await this.call("queue", { all: true });
    const { records } = await this.call("log", {});
    // One broken draft must not keep the owner from the queue.
    const { drafts } = await this.call("cases list", {}).catch((error) => {
      this.#context.emit({ type: "note", level: "warning", message: `Drafts cannot be listed. ${messageOf(error)}` });
      return { drafts: [] };
    });
    return { candidates, records, drafts };
  }

  async proposal(id: string): Promise<Proposal> {
    const candidate = await this.call("show", { id, transcripts: true });
    const ancestors: Shown[] = [];
    for (let parent = isWaiting(candidate) ? candidate.parent : null; parent; ) {
      const ancestor = await this.call("show", { id: parent });
      if (ancestor.state === "adopted") break;
      ancestors.unshift(ancestor);
      parent = ancestor.parent;
    }
    return { candidate, ancestors };
  }
}

export function isWaiting({ state }: Candidate): boolean {
  return state === "queued" || state === "stale";
}
