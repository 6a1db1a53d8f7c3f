import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { z } from "zod";
import type { Transcript, Workspace } from "../core/agent.js";
import type { Case, CheckBody } from "../core/suite.js";
import { oneLine } from "../util/text.js";
import { runProcess } from "../workspace/process.js";
import { withoutTemporaryPaths } from "../workspace/workspace.js";
import { broken, NO_WORKSPACE, type Observation } from "./observation.js";

/** Sets our line apart from whatever the module prints. */
const MARK = "\n\u001eratchet:";

/** In a process of its own, a module can loop, exit or print without harm to the run. */
const RUNNER = `
import { json } from "node:stream/consumers";
const { url, workspace, ...given } = await json(process.stdin);
let report, needsWorkspace = false;
const read = () => { needsWorkspace = workspace === null; return workspace; };
try {
  const check = (await import(url)).default;
  if (typeof check !== "function") throw new Error("it has no default export that is a function");
  report = { returned: await check(Object.defineProperty(given, "workspace", { get: read, enumerable: true })) };
} catch (error) {
  report = { threw: String(error?.message ?? error) };
}
process.stdout.write(${JSON.stringify(MARK)} + JSON.stringify({ ...report, needsWorkspace }) + "\\n", () => process.exit());
`;

const Returned = z.union([
  z.boolean().transform((pass) => ({ pass, why: undefined, reason: undefined })),
  z.object({ pass: z.boolean(), why: z.string().optional(), reason: z.string().optional() }),
]);

export async function moduleHolds(
  { path, options }: Extract<CheckBody, { kind: "module" }>,
  trial: { case: Case; transcript: Transcript; workspace: Workspace | null; root: string },
  deadline: AbortSignal,
): Promise<Observation> {
  const { transcript, root } = trial;
  const workspace = trial.workspace?.path() ?? null;
  const url = pathToFileURL(resolve(root, path)).href;
  const { exitCode, stdout, stderr, startError } = await runProcess({
    command: [process.execPath, "--input-type=module", "--eval", RUNNER],
    cwd: root,
    env: process.env,
    input: JSON.stringify({ url, output: transcript.output, input: trial.case.input, transcript, options, workspace }),
    signal: deadline,
  });
  const tidy = (text: string) => oneLine(workspace ? withoutTemporaryPaths(text, workspace) : text, 1000);
  const subject = `The module ${path}`;
  const line = stdout.split(MARK)[1]?.split("\n")[0];
  if (!line) {
    if (deadline.aborted) return broken(`${subject} did not finish in time.`);
    return broken(`${subject} ended without a result: ${tidy(startError ?? stderr) || `exit code ${exitCode}`}`);
  }
  const { returned, threw, needsWorkspace } = JSON.parse(line);
  if (needsWorkspace) return NO_WORKSPACE;
  if (threw !== undefined) return broken(`${subject} threw: ${tidy(threw)}`);
  const result = Returned.safeParse(returned);
  if (!result.success) return broken(`${subject} must return true, false or {pass, why}.`);
  const { pass, why = result.data.reason } = result.data;
  if (pass) return { holds: true, why: `${subject} accepted the answer, and must not.` };
  return { holds: false, why: tidy(why ?? "") || `${subject} did not accept the answer.` };
}
