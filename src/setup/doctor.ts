import { z } from "zod";
import type { Role } from "../core/config.js";
import type { Emit } from "../core/events.js";
import { identity } from "../decide/decisions.js";
import { isAltered, REPAIR, verifyLedger } from "../ledger/verify.js";
import { suiteOrNull } from "../project/bindings.js";
import { allDeployments } from "../project/deployments.js";
import type { Project } from "../project/project.js";
import { gradedCases } from "../project/under-test.js";
import type { Standings } from "../standing/types.js";
import { NAME_AN_AGENT, type NextStep, nextStepFor } from "../status/next.js";
import { redactor } from "../trial/redact.js";
import { connectionOf, improverRole, type RoleContext, Roles } from "../trial/roles.js";
import { onProblem, RatchetError } from "../util/errors.js";
import { entriesOf, git, literal } from "../util/git.js";
import { short } from "../util/hash.js";
import { plural } from "../util/text.js";
import { type Outcome, type ToolUse, tryRole } from "./doctor-role.js";

export const Probe = z.object({ name: z.string(), status: z.enum(["ok", "warning", "error"]), message: z.string() });
export type Probe = z.infer<typeof Probe>;

/** Tries each part of the set-up. Unless `offline`, each hosted model that the config names gets a short question. */
export async function examine(
  project: Project,
  context: Omit<RoleContext, "root">,
  offline: boolean,
): Promise<Probe[]> {
  const { root, config } = project;
  // What a run would warn of belongs with the part that it is about.
  const notes: string[] = [];
  const emit: Emit = (event) =>
    event.type === "note" && event.level === "warning" ? void notes.push(event.message) : context.emit(event);
  const roles = new Roles(config, { root, ...context, emit });
  const tried = new Map<string, Promise<Outcome>>();
  const role = (settings: Role, tools: ToolUse = "none"): Promise<Outcome> => {
    const key = JSON.stringify([connectionOf(settings), settings.temperature, settings.effort]);
    if (!tried.has(key)) tried.set(key, tryRole(project, roles, settings, tools, offline ? null : context.signal));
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
    agent: async () =>
      agent
        ? role(agent, await toolUseOf(project))
        : { warning: "None is set. Run `ratchet init --provider <provider> --model <model>`." },
    ...((agent || config.improver) && { improver: () => role(improverRole(config)) }),
    ...(judge && { judge: () => role(judge) }),
  };
  try {
    const results: Probe[] = [];
    for (const [name, probe] of Object.entries(probes))
      results.push(withNotes(await attempt(name, probe), notes.splice(0)));
    return redactor(config)(results);
  } finally {
    await roles.close();
  }
}

/** Standing counts every case, where a night needs one that can pass or fail. */
export async function nextStepIn(project: Project, standing: Standings): Promise<NextStep> {
  const next = project.config.agent ? nextStepFor(standing, project.config) : NAME_AN_AGENT;
  if (next.command !== "ratchet sweep") return next;
  for (const skill of project.skills) {
    const suite = await suiteOrNull(project, skill);
    if (suite && gradedCases(project, suite).length > 0) return next;
  }
  return { command: "ratchet prepare", why: "no case can pass or fail yet" };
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

function withNotes(probe: Probe, notes: string[]): Probe {
  if (notes.length === 0) return probe;
  const message = [...new Set([probe.message.replace(/\.?$/, "."), ...notes])].join(" ");
  return { ...probe, status: probe.status === "ok" ? "warning" : probe.status, message };
}

async function toolUseOf(project: Project): Promise<ToolUse> {
  if (project.config.agent?.loading !== "inline") return "needed";
  for (const skill of project.skills) {
    const suite = await suiteOrNull(project, skill);
    if (!suite) continue;
    const { builtinTools, tools, mcp } = suite.settings;
    if (builtinTools.length + tools.length + mcp.length > 0 || Object.keys(skill.files).length > 1) return "needed";
  }
  return "offered";
}

async function gitOf(project: Project): Promise<Outcome> {
  const at = `at ${short(await project.head())}`;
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
  const broken: string[] = [];
  const note = onProblem(({ message }) => void broken.push(message));
  for (const skill of project.skills) if (await project.suite(skill).catch(note)) suites++;
  if (broken[0]) throw new RatchetError("input", `${plural(broken.length, "suite")} cannot be read. ${broken[0]}`);
  return project.skills.length > 0
    ? `${plural(project.skills.length, "skill")}, ${suites} with a suite`
    : { warning: "None was found." };
}

function ledgerOf(root: string): Outcome {
  const { records, findings, missing } = verifyLedger(root);
  const altered = findings.find(isAltered);
  if (altered) throw new RatchetError("refused", altered.message, altered);
  if (missing.length > 0) return { warning: `It lacks ${plural(missing.length, "file")}. ${REPAIR}` };
  return plural(records.length, "record");
}
