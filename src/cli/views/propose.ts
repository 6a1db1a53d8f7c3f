import { spentText } from "../../ops/digest.js";
import type { OutputOf } from "../../ops/operation.js";
import type { operation } from "../../ops/propose.js";
import { blocks } from "../layout.js";
import { accountText } from "../parts/account.js";

export function view({ account, spent }: OutputOf<typeof operation>): string {
  return blocks(accountText(account), spentText(spent, null));
}
