import type { Output } from "../../ops/catalogue.js";
import { blocks } from "../layout.js";
import { view as gated } from "./propose.js";

export function view(candidate: Output<"retest">): string {
  const { id, replaces } = candidate;
  return blocks(replaces && `${id} replaces ${replaces}, which has left the queue.`, gated(candidate));
}
