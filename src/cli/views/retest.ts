import type { OutputOf } from "../../ops/operation.js";
import type { operation } from "../../ops/retest.js";
import { blocks } from "../layout.js";
import { view as gated } from "./propose.js";

export function view(candidate: OutputOf<typeof operation>): string {
  const { id, replaces } = candidate;
  return blocks(replaces && `${id} replaces ${replaces}, which has left the queue.`, gated(candidate));
}
