import { commentLines, isSourceFile } from "./comments.js";

const TEST_FOLDER = /(^|\/)(tests?|__tests__|specs?|e2e|t)\//i;
const TEST_NAME = /(^|[/._-])(tests?|spec)\.\w+$|(^|\/)test[_-][^/]+$|[a-z\d](Tests?|Spec|IT)\.\w+$|\.(bats|feature)$/;
const NOT_RUN =
  /(^|\/)(fixtures?|__fixtures__|testdata|node_modules|vendor)\/|^(docs?|suites|heldout|ledger|candidates)\//;

/** As skills may be named. A full stop at the end belongs to the sentence. */
export const SKILL_NAME = String.raw`[\p{L}\p{N}_](?:[\p{L}\p{M}\p{N}._-]*[\p{L}\p{M}\p{N}_])?`;
const MARKER = new RegExp(
  String.raw`^[\s/*#!-]*ratchet-skill:[ \t]*(${SKILL_NAME}(?:[ \t]*,[ \t]*${SKILL_NAME})*)`,
  "u",
);

export function isTestFile(path: string): boolean {
  return (TEST_FOLDER.test(path) || TEST_NAME.test(path)) && !NOT_RUN.test(path) && isSourceFile(path);
}

/** The skills that a test file names on comment lines. */
export function markersIn(path: string, text: string): { name: string; line: number }[] {
  if (!text.includes("ratchet-skill:")) return [];
  return commentLines(path, text).flatMap((comment) =>
    (MARKER.exec(comment.text)?.[1]?.split(",") ?? []).map((name) => ({ name: name.trim(), line: comment.line })),
  );
}
