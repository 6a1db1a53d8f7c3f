import { existsSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import { z } from "zod";
import type { Call } from "../core/call.js";
import type { Role } from "../core/config.js";
import { identity } from "../decide/decisions.js";
import { verifyLedger } from "../ledger/verify.js";
import { priceOf } from "../model/price.js";
import { allDeployments } from "../project/deployments.js";
import type { Project } from "../project/project.js";
import { withDeadline } from "../trial/deadline.js";
import { redactor } from "../trial/redact.js";
import { improverRole, type RoleContext, Roles } from "../trial/roles.js";
import { RatchetError } from "../util/errors.js";
import { entriesOf, git, literal } from "../util/git.js";
import { plural } from "../util/text.js";

export const Probe = z.object({ name: z.string(), status: z.enum(["ok", "warning", "error"]), message: z.string() });
export type Probe = z.infer<typeof Probe>;

/** A sentence for a good result, or a warning. Errors are thrown. */
type Outcome = string | { warning: string };

const PING_SECONDS = 60;

/** Tries each part of the set-up. Unless `offline`, each hosted model that the config names gets one short question. */
export async function examine(
  project: Project,
  context: Omit<RoleContext, "root">,
  offline: boolean,
): Promise<Probe[]> {
  const { root, config } = project;
  const roles = new Roles(config, { root, ...context });
  const tried = new Map<string, Promise<Outcome>>();
  const role = (settings: Role): Promise<Outcome> => {
    const { provider, model, baseUrl, api, apiKeyEnv, login, command } = settings;
    const key = JSON.stringify([provider, model, baseUrl, api, apiKeyEnv, login, command]);
    if (!tried.has(key)) tried.set(key, tryRole(project, roles, settings, offline ? null : context.signal));
    return tried.get(key) as Promise<Outcome>;
  };
  const { agent, judge } = config;
  const probes: Record<string, () => Promise<Outcome> | Outcome> = {
    git: () => gitOf(project),
    owner: () => identity(root).catch((error: Error) => ({ warning: error.message })),
    skills: () => skillsOf(project),
    ledger: () => ledgerOf(root),
    sandbox: async () => {
      const { kind, problem } = await roles.sandbox();
      if (kind !== "none") return kind;
      return {
        warning: problem
          ? `None works here (${problem}), so the agent gets no shell.`
          : "Off: commands that a model writes run unconfined.",
      };
    },
    agent: () =>
      agent ? role(agent) : { warning: "None is set. Run `ratchet init --provider <provider> --model <model>`." },
    ...((agent || config.improver) && { improver: () => role(improverRole(config)) }),
    ...(judge && { judge: () => role(judge) }),
  };
  try {
    const results: Probe[] = [];
    for (const [name, probe] of Object.entries(probes)) results.push(await attempt(name, probe));
    return redactor(config)(results);
  } finally {
    await roles.close();
  }
}

async function attempt(name: string, probe: () => Promise<Outcome> | Outcome): Promise<Probe> {
  try {
    const outcome = await probe();
    return typeof outcome === "string"
      ? { name, status: "ok", message: outcome }
      : { name, status: "warning", message: outcome.warning };
  } catch (error) {
    if (!(error instanceof RatchetError)) throw error;
    return { name, status: "error", message: error.message };
  }
}

async function gitOf(project: Project): Promise<Outcome> {
  const at = `at ${(await project.head()).slice(0, 8)}`;
  const folders = ["suites", "heldout", ...project.skills.map(({ path }) => path)].map(literal);
  const files = entriesOf(await git(project.root, ["ls-files", "-z", "--eol", "--", ...folders]));
  const converted = files.filter((file) => /^i\/lf\s+w\/crlf/.test(file)).length;
  if (converted === 0) return at;
  return {
    warning: `${at}. Line ends are CRLF here and LF in git for ${plural(converted, "file")}, so verdicts from other clones are stale here. Put \`* text=auto eol=lf\` in .gitattributes, and check the files out again.`,
  };
}

async function skillsOf(project: Project): Promise<Outcome> {
  allDeployments(project);
  let suites = 0;
  for (const skill of project.skills) if (await project.suite(skill)) suites++;
  return project.skills.length > 0
    ? `${plural(project.skills.length, "skill")}, ${suites} with a suite`
    : { warning: "None was found." };
}

function ledgerOf(root: string): Outcome {
  const { records, findings } = verifyLedger(root);
  const damage = findings.find((finding) => finding.level === "error");
  if (damage)
    throw new RatchetError("refused", damage.message, { file: damage.file, fix: "Run `ratchet ledger verify`." });
  return plural(records.length, "record");
}

async function tryRole(
  { root, config }: Project,
  roles: Roles,
  role: Role,
  signal: AbortSignal | null,
): Promise<Outcome> {
  if (role.provider === "command") return commandOf(root, role.command ?? []);
  if (role.provider === "local") {
    const { runtime, model } = (await import("../model/local/model.js")).localModelStatus(role, root);
    return runtime && model
      ? "local, on this machine"
      : { warning: "The local model will be downloaded on first use." };
  }
  const model = await roles.model(role);
  if (!signal) return `${role.provider} ${model.name}, not called`;
  const meter: Call["meter"] = { claim: () => null, charge: () => {} };
  const request = {
    system: "You are being checked for reachability.",
    messages: [{ role: "user" as const, text: "Reply with OK." }],
    maxTokens: 16,
  };
  const reply = await withDeadline(signal, PING_SECONDS, (deadline) =>
    model.complete(request, { signal: deadline, meter }),
  );
  if (reply === "late" || !reply.ok)
    throw new RatchetError("input", reply === "late" ? `No answer came in ${PING_SECONDS} s.` : reply.fault.message);
  const answers = `${role.provider} ${model.name} answers`;
  const priced = priceOf(role, config.prices) || role.provider === "claude-code";
  return priced
    ? answers
    : { warning: `${answers}, and has no entry under \`prices\`, so \`budget.usd\` cannot bound it.` };
}

/** An owner's command may do anything, so it is looked for and not run. */
function commandOf(root: string, command: string[]): Outcome {
  const [program = "", script = ""] = command;
  const folders = /[\\/]/.test(program) ? [root] : (process.env.PATH ?? "").split(delimiter);
  const found = folders.some((folder) =>
    ["", ".exe", ".cmd"].some((ending) => existsSync(resolve(folder, program + ending))),
  );
  const missing = !found
    ? program
    : /^[\w./-]+\.([cm]?[jt]s|py|sh)$/.test(script) && !existsSync(resolve(root, script)) && script;
  if (missing) throw new RatchetError("input", `${missing} was not found.`, { fix: "Mend `command` in ratchet.yaml." });
  return `${command.join(" ")}, found and not run`;
}
