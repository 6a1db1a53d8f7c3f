import type { Output } from "../../ops/catalogue.js";
import { spentText } from "../../ops/digest.js";
import { blocks } from "../layout.js";
import { accountText } from "../parts/account.js";

export function view({ account, spent }: Output<"propose">): string {
  return blocks(accountText(account), spentText(spent, null));
}
