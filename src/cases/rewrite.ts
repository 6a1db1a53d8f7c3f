import { isUtf8 } from "node:buffer";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Document, isAlias, isMap, isScalar, isSeq, type Node, parseDocument, visit, YAMLSeq } from "yaml";
import type { Case } from "../core/suite.js";
import type { DraftCheck } from "./checks.js";

export interface Rewrite {
  /** Prose criteria to take out. */
  criteria: string[];
  checks: DraftCheck[];
  tags: string[];
}

/** Whether a case is written in suites/ or heldout/, and not in a skill's own eval file. */
export function isNative(item: Case): boolean {
  return /^(suites|heldout)\//.test(item.file);
}

export function canRewrite(root: string, item: Case): boolean {
  const bytes = readFileSync(join(root, item.file));
  return isUtf8(bytes) && rewriteCase(bytes.toString(), item, { criteria: [], checks: [], tags: [] }) !== null;
}

/** A native file with one case changed and every byte around it kept. Null where that cannot be done safely. */
export function rewriteCase(text: string, item: Case, change: Rewrite): string | null {
  if (/\.csv$/i.test(item.file)) return null;
  if (!/\.jsonl$/i.test(item.file)) return spliced(text, item, change);
  const lines = text.split("\n");
  const line = spliced(lines[item.line - 1] ?? "", item, change);
  return line === null ? null : lines.map((old, index) => (index === item.line - 1 ? line : old)).join("\n");
}

function spliced(text: string, item: Case, { criteria, checks, tags }: Rewrite): string | null {
  const document = parseDocument(text);
  const top = document.contents;
  const list = isMap(top) && top.has("cases") ? top.get("cases") : top;
  const items: unknown[] = isSeq(list) ? list.items : [list];
  const [node, another] = items.filter(isMap).filter((each) => {
    const id = each.get("id");
    return id === undefined ? each.get("input") === item.input : String(id).trim() === item.id;
  });
  if (document.errors.length > 0 || !node?.range || another || !node.has("expected")) return null;
  const [start] = node.range;
  const end = start + text.slice(start, node.range[1]).trimEnd().length;
  if (isShared(node)) return null;

  const written = node.get("expected", true);
  const expected = isSeq(written) ? written : Object.assign(new YAMLSeq(), { items: [written] });
  expected.items = expected.items.filter((check) => keepsSomething(check, criteria));
  for (const check of checks) expected.add(document.createNode(check));
  node.set("expected", expected);
  if (tags.length > 0) node.set("tags", document.createNode(tags, { flow: true }));
  // An id that was made from the case's content would change with it.
  if (!node.has("id")) node.items.unshift(document.createPair("id", item.id));
  Object.assign(node, { commentBefore: null, comment: null, spaceBefore: false });

  const before = text.slice(0, start);
  const isJson = /\.jsonl?$/i.test(item.file);
  const isOneLine = !text.slice(start, end).includes("\n");
  const margin = before.slice(before.lastIndexOf("\n") + 1);
  const indent = isJson ? (/^[ \t]*/.exec(margin)?.[0] ?? "") : " ".repeat(margin.length);
  const fresh = isJson
    ? JSON.stringify(node.toJSON(), null, isOneLine ? 0 : 2)
    : new Document(node).toString({ lineWidth: 0, flowCollectionPadding: false }).trimEnd();
  const lines = fresh.split("\n").map((each, index) => (index > 0 && each ? indent + each : each));
  return before + lines.join(text.includes("\r\n") ? "\r\n" : "\n") + text.slice(end);
}

/** Takes the criteria out of one item of `expected`, and says whether anything is left of it. */
function keepsSomething(check: unknown, criteria: string[]): boolean {
  if (!isMap(check)) return true;
  const stays = (criterion: unknown) => !(isScalar(criterion) && criteria.includes(String(criterion.value)));
  const judge = check.get("judge", true) as unknown;
  if (isSeq(judge)) judge.items = judge.items.filter(stays);
  if (isSeq(judge) ? judge.items.length === 0 : !stays(judge)) check.delete("judge");
  return check.items.length > 0;
}

/** Through an anchor, an edit of one case would change others. */
function isShared(node: Node): boolean {
  let shared = false;
  visit(node, {
    Node(_key, each) {
      shared ||= isAlias(each) || Boolean(each.anchor);
    },
  });
  return shared;
}
