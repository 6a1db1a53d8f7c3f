import type { Workspace } from "../core/agent.js";
import type { CheckBody } from "../core/suite.js";
import { cutMiddle } from "../util/text.js";
import { isPresent, locate, placeFiles, readContained } from "../workspace/contained.js";
import { jsonIn } from "./json.js";
import { broken, holds, lacks, type Observation, shown } from "./observation.js";
import { contains, matches } from "./text.js";

const ANSWER = ".graders/answer.txt";
/** A shell's exit code for a program that it cannot find. */
const NOT_FOUND = 127;
/** With these, a command can get its programs from what the agent wrote. */
const EXTENDS_SHELL = /\b(source|eval|PATH)\b|(^|[;&|(\n])\s*\.\s/;

export function fileExists(workspace: Workspace, path: string): Observation {
  const real = locate(workspace.path(), path);
  return real !== null && isPresent(real)
    ? holds(`The file ${path} exists, and must not.`)
    : lacks(`The file ${path} must exist in the workspace, and does not.`);
}

export function fileContains(workspace: Workspace, check: Extract<CheckBody, { kind: "file-contains" }>): Observation {
  const subject = `The file ${check.path}`;
  const file = readContained(workspace.path(), check.path);
  if ("problem" in file) {
    const why = `${subject} ${file.problem}, so it cannot have the expected text.`;
    // A file that is there but cannot be read may well hold what `not-file-contains` forbids.
    return file.problem === "does not exist" ? lacks(why) : { outcome: "fail", why: `${subject} ${file.problem}.` };
  }
  return check.regex
    ? matches(subject, file.text, check.regex)
    : contains(subject, file.text, { text: check.text ?? "" });
}

export async function runs(
  workspace: Workspace,
  { command, minScore }: Extract<CheckBody, { kind: "run" }>,
  answer: string,
  deadline: AbortSignal,
): Promise<Observation> {
  // Only on request, since other commands may count or lint the workspace's files.
  const wantsAnswer = command.includes("RATCHET_ANSWER");
  if (wantsAnswer) placeFiles(workspace.path(), { [ANSWER]: { encoding: "utf8", content: answer } });
  const line = wantsAnswer ? `export RATCHET_ANSWER="$PWD/${ANSWER}"; ${command}` : command;
  const { exitCode, output } = await workspace.run(line, deadline);
  const subject = `The command ${shown(command)}`;
  // The agent's code is what runs here, so one that never ends is its failure.
  if (exitCode === null) return { outcome: "fail", why: `${subject} did not finish in time, or was killed.` };
  const missing = exitCode === NOT_FOUND && (await missingProgram(workspace, command, output, deadline));
  if (missing) return broken(`${subject} needs ${missing}, which is not installed where checks run.`);
  const tidy = cutMiddle(output.replace(/^\s+at .*\n?|^Node\.js v.*/gm, "").trim(), 1000);
  const said = tidy ? `:\n${tidy}` : ".";
  // A grader may exit with an error to say that the score is low, so a score counts whatever the exit code.
  const score = minScore === undefined ? undefined : scoreIn(output);
  if (minScore !== undefined && score !== undefined && score >= 0 && score <= 1) {
    const holds = score >= minScore;
    const wanted = holds ? `less than ${minScore}` : `${minScore} or more`;
    return { holds, score, why: `${subject} must score ${wanted}, but scored ${score}${said}` };
  }
  if (exitCode !== 0) return lacks(`${subject} must succeed, but exited with code ${exitCode}${said}`);
  if (minScore === undefined) return holds(`${subject} succeeded, but must fail.`);
  return broken(`${subject} must print a number from 0 to 1, or JSON with such a \`score\`, and did not${said}`);
}

/** The last score that was printed: a line with a number, or JSON that starts a line. Logs may stand around it. */
function scoreIn(output: string): number | undefined {
  for (const [text] of [...output.matchAll(/^\{\s*$[\s\S]*?^\}|^.+$/gm)].reverse()) {
    const value = /^\s*-?\.?\d/.test(text) ? Number(text) : (jsonIn(text) as { score?: unknown } | null)?.score;
    if (typeof value === "number" && !Number.isNaN(value)) return value;
  }
  return undefined;
}

/** A program that the check itself names and the machine lacks. No answer could have passed, so it is not a failure. */
async function missingProgram(workspace: Workspace, command: string, output: string, deadline: AbortSignal) {
  const name = /^\S*sh: (?:line )?\d+: (\w[\w.+-]*): (?:command )?not found$/m.exec(output)?.[1];
  if (!name || EXTENDS_SHELL.test(command) || !command.split(/[\s;&|()]+/).includes(name)) return null;
  return (await workspace.run(`command -v ${name}`, deadline)).exitCode ? name : null;
}
