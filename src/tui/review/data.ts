import { CATALOGUE, type OperationName, type Output } from "../../ops/catalogue.js";
import type { Context, Entry } from "../../ops/operation.js";
import { perform } from "../../ops/perform.js";
import type { Estimate } from "../../run/estimate.js";
import { messageOf } from "../../util/errors.js";

export type Shown = Output<"show">;
export type Listed = Output<"queue">["candidates"][number];
export type Draft = Output<"cases list">["drafts"][number];
export type Logged = Output<"log">["records"][number];

export interface Listing {
  candidates: Listed[];
  records: Logged[];
  drafts: Draft[];
}

/** The review's one way to read or change anything: the operations that the commands run. */
export class Operations {
  /** Each operation is given those of the review's flags that it takes. */
  constructor(
    private readonly flags: Record<string, unknown>,
    private readonly context: Context,
  ) {}

  async call<Name extends OperationName>(name: Name, input: object): Promise<Output<Name>> {
    const { operation } = await (CATALOGUE[name] as Entry).load();
    const flags = Object.entries(this.flags).filter(([key]) => key in operation.input.shape);
    return (await perform(operation, { ...Object.fromEntries(flags), ...input }, this.context)).output as Output<Name>;
  }

  async estimate(name: OperationName, input: object): Promise<Estimate> {
    return (await this.call(name, { ...input, dryRun: true })) as unknown as Estimate;
  }

  async listing(): Promise<Listing> {
    const { candidates, offered } = await this.call("queue", { all: true });
    const { records } = await this.call("log", {});
    // One broken draft must not keep the owner from the queue.
    const { drafts } = await this.call("cases list", {}).catch((error) => {
      this.context.emit({ type: "note", level: "warning", message: `Drafts cannot be listed. ${messageOf(error)}` });
      return { drafts: [] };
    });
    return { candidates: [...candidates, ...offered], records, drafts };
  }
}
