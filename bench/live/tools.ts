import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { systemPrompt } from "../../src/agent/prompt.js";
import type { Candidate } from "../../src/core/candidate.js";
import type { Skill } from "../../src/core/skill.js";
import type { RatchetEvent } from "../../src/index.js";
import { operation as improve } from "../../src/ops/improve.js";
import { skillFromFiles } from "../../src/skill/load.js";
import { writeAtomic } from "../../src/util/files.js";
import { git } from "../../src/util/git.js";
import { complete } from "./proxy.js";
import { rowsOf, type Task } from "./task.js";

/** What both tools are given. */
export interface Terms {
  url: string;
  model: string;
  /** Whether the model is too small to drive tools. */
  small: boolean;
  calls: number;
  seed: number;
}

/** The longest replies. A large model may think first. */
const limitsOf = ({ small }: Terms) =>
  small ? { answerTokens: 16, improverTokens: 512 } : { answerTokens: 4096, improverTokens: 8192 };

export interface Night {
  /** The top of the queued stack, and the best trade. */
  queued: Skill | null;
  offered: Skill | null;
  candidates: Candidate[];
}

/** `ratchet improve` in a new repository that holds the plain skill, and no `test` row. */
export async function runRatchet(task: Task, terms: Terms, onEvent?: (event: RatchetEvent) => void): Promise<Night> {
  const root = mkdtempSync(join(tmpdir(), "ratchet-live-"));
  try {
    for (const [path, text] of Object.entries(filesOf(task, terms))) writeAtomic(join(root, path), text);
    await git(root, ["init", "-q"]);
    await git(root, ["add", "-A"]);
    await git(root, [
      "-c",
      "user.name=Benchmark",
      "-c",
      "user.email=bench@example.com",
      "commit",
      "-qm",
      "Add a skill",
    ]);
    const { candidates, stopped } = await improve.run(improve.input.parse({ skill: task.name }), {
      directory: root,
      emit: (event) => onEvent?.(event),
      signal: new AbortController().signal,
      seed: `${terms.seed}`,
    });
    if (stopped && stopped !== "calls") throw new Error(`The night on ${task.name} was cut short: ${stopped}.`);
    const skillOn = async (candidate?: Candidate): Promise<Skill | null> => {
      if (!candidate) return null;
      const content = await git(root, ["show", `${candidate.branch}:${task.skill.path}/SKILL.md`]);
      return skillFromFiles(task.skill.path, { "SKILL.md": { encoding: "utf8", content } });
    };
    const net = ({ trade }: Candidate) => (trade ? trade.gained.length - trade.lost.length : 0);
    const [best] = candidates.filter(({ state }) => state === "offered").sort((a, b) => net(b) - net(a));
    const top = candidates.findLast(({ state }) => state === "queued");
    return { queued: await skillOn(top), offered: await skillOn(best), candidates };
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}

function filesOf(task: Task, terms: Terms): Record<string, string> {
  const { url, model, small, calls } = terms;
  const role = { provider: "openai", model, baseUrl: url, temperature: 0, timeout: 3600 };
  const cases = (split: "regression" | "heldout") =>
    JSON.stringify(
      rowsOf(task, split).map(({ input, label }, n) => ({ id: `${split}-${n}`, input, expected: [{ equals: label }] })),
    );
  return {
    "ratchet.yaml": JSON.stringify({
      agent: { ...role, loading: "inline", maxTokens: limitsOf(terms).answerTokens },
      improver: { ...role, small },
      concurrency: 1,
      sandbox: "off",
      budget: { calls, minutes: 1440 },
    }),
    [`${task.skill.path}/SKILL.md`]: task.skill.files["SKILL.md"]?.content ?? "",
    [`suites/${task.name}/suite.yaml`]: "builtinTools: []\n",
    [`suites/${task.name}/cases.json`]: cases("regression"),
    [`heldout/${task.name}/cases.json`]: cases("heldout"),
  };
}

/** GEPA learns from the regression rows, and picks its best candidate on the held-out ones. */
export async function runGepa(task: Task, terms: Terms, python: string): Promise<Skill> {
  const job = {
    ...terms,
    ...limitsOf(terms),
    opening: systemPrompt([{ ...task.skill, body: "" }], "inline", ""),
    body: task.skill.body,
    regression: rowsOf(task, "regression"),
    heldout: rowsOf(task, "heldout"),
  };
  const script = fileURLToPath(new URL("gepa_side.py", import.meta.url));
  const { stdout } = await execa(python, [script], { input: JSON.stringify(job), stderr: "inherit" });
  return { ...task.skill, body: JSON.parse(stdout.split("\n").at(-1) ?? "") };
}

/** For each `test` row, whether the model gets it right with this skill. */
export async function score(task: Task, skill: Skill, terms: Terms): Promise<boolean[]> {
  const { url, model } = terms;
  const right: boolean[] = [];
  for (const { input, label } of rowsOf(task, "test")) {
    const messages = [
      { role: "system", content: systemPrompt([skill], "inline", input) },
      { role: "user", content: input },
    ];
    const { message } = await complete(url, {
      model,
      messages,
      temperature: 0,
      max_tokens: limitsOf(terms).answerTokens,
    });
    right.push(message.content?.trim() === label);
  }
  return right;
}
