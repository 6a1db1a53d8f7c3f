import { resolve } from "node:path";
import { z } from "zod";
import type { Emit } from "../../core/events.js";
import { ARMS } from "../../core/evidence.js";
import { armLabel, STOPPED, score, spending } from "../../core/format.js";
import { defineOperation } from "../../ops/operation.js";
import { perform } from "../../ops/perform.js";
import { estimateCheck, WatchInput, type WatchReport, watch } from "../../ops/watch.js";
import type { Estimate } from "../../run/estimate.js";
import { RatchetError } from "../../util/errors.js";
import { short } from "../../util/hash.js";
import { listed, oneLine, plural } from "../../util/text.js";
import { declareInput } from "../flags.js";
import { onInterrupt } from "../interrupt.js";
import { bad, bold, bullets, dim, findingLine, good, lines, warn } from "../layout.js";
import type { Setup } from "../main.js";
import { harmless } from "../operation.js";
import { openProgress } from "../progress.js";
import { view as estimateView } from "../views/estimate.js";

type Checked = Extract<WatchReport, { type: "checked" }>;

export const setup: Setup = (command) => {
  const { read, nameOf } = declareInput(command, { input: WatchInput, positional: ["skills"] });
  return async ({ directory, json }) => {
    if (json) {
      throw new RatchetError("input", "`watch` keeps running, so it has no one JSON document.", {
        fix: "Use `ratchet eval --json`.",
      });
    }
    let progress = await openProgress(false);
    const emit: Emit = (event) => progress.emit(event);
    const said = new Map<string, string[]>();
    const report = async (news: WatchReport): Promise<void> => {
      progress.close();
      process.stdout.write(`${textOf(harmless(news), said)}\n`);
      progress = await openProgress(news.type === "checking");
    };
    const operation = defineOperation({
      input: WatchInput,
      output: z.void(),
      run: (asked, context) => watch(asked, context, report),
      estimate: estimateCheck,
    });
    const context = { directory: resolve(directory), emit, signal: onInterrupt(emit, "Stopping.") };
    const { output, dryRun } = await perform(operation, read(), context, nameOf).finally(() => progress.close());
    if (dryRun) process.stdout.write(`For one check of each skill:\n${estimateView(output as Estimate)}\n`);
    return 0;
  };
};

function textOf(news: WatchReport, said: Map<string, string[]>): string {
  const time = dim(new Date().toTimeString().slice(0, 8));
  switch (news.type) {
    case "checking":
      return `\n${time} Checking ${listed(news.skills)}.`;
    case "superseded":
      return "A file changed, so that check was stopped.";
    case "problem":
      return `\n${time} ${bad("Cannot check.")} ${news.message}`;
    case "waiting": {
      const none = news.watched === 0 ? "No skill has a suite yet. " : "";
      return dim(`${none}Waiting for a change. Spent: ${spending(news.spent)}.`);
    }
    case "checked":
      return checkedText(news, said);
  }
}

/** Notes and findings that the last check of these skills gave too are only counted, or they would bury the result. */
function checkedText({ skills, stopped, findings }: Checked, said: Map<string, string[]>): string {
  const remarks = [
    ...skills.flatMap(({ name, notes }) => notes.map((note) => dim(`note  ${name}: ${note}`))),
    ...findings.map(findingLine),
  ];
  const key = skills.map(({ name }) => name).join(" ");
  const fresh = remarks.filter((remark) => !said.get(key)?.includes(remark));
  said.set(key, remarks);
  const old = findings.filter((finding) => !fresh.includes(findingLine(finding))).length;
  return lines(
    ...skills.map(skillText),
    stopped && STOPPED[stopped],
    ...fresh,
    old > 0 && dim(`As before: ${plural(old, "finding")}, which \`ratchet verify\` lists.`),
  );
}

function skillText(skill: Checked["skills"][number]): string {
  const { name, version, arms, cells, failing, complete } = skill;
  const outcome =
    failing.length > 0
      ? bad(`${plural(failing.length, "case")} failing`)
      : complete
        ? good("passing")
        : warn("incomplete");
  const scores = ARMS.flatMap((name) => {
    const arm = arms[name];
    return arm ? `${name} ${score(arm)}${arm.errors > 0 ? ` with ${plural(arm.errors, "error")}` : ""}` : [];
  });
  const failures = cells
    .filter((cell) => cell.failed > 0)
    .map((cell) => `${cell.case} (${armLabel(cell)} ${score(cell)}): ${oneLine(cell.why.join(" "), 200)}`);
  return lines(`${bold(name)} ${dim(short(version))}: ${outcome} (${scores.join(", ")})`, bullets(failures));
}
