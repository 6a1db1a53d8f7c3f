import { z } from "zod";
import type { Config } from "../core/config.js";
import type { Standing, Standings } from "../standing/types.js";
import { plural } from "../util/text.js";

export const NextStep = z.object({ command: z.string(), why: z.string() });
export type NextStep = z.infer<typeof NextStep>;

export const NAME_AN_AGENT: NextStep = {
  command: "ratchet init --provider <provider> --model <model>",
  why: "names the model to test with",
};

/** The one command that does the most for the library as it stands. */
export function nextStepFor({ skills, findings }: Standings, { agent }: Config): NextStep {
  const having = (...codes: string[]): Standing[] =>
    skills.filter((skill) => skill.findings.some(({ code }) => codes.includes(code)));
  const waiting = skills.flatMap((skill) => skill.waiting);
  const current = waiting.filter(({ state }) => state !== "stale").length;
  const untested = having("untested").length;
  const unproved = having("failing", "not-run", "stale").filter(({ cases }) => cases.regression > 0).length;
  const faulty = skills.find((skill) => skill.findings.some(({ level }) => level === "error"));
  const spending = (command: string, why: string): NextStep => (agent ? { command, why } : NAME_AN_AGENT);

  if (findings.some(({ code }) => code === "ledger-damaged"))
    return { command: "ratchet ledger verify", why: "says which records are damaged" };
  if (skills.length === 0) return { command: "ratchet init", why: "looks for skills in every folder" };
  if (current > 0) return { command: "ratchet review", why: `to decide on ${plural(current, "candidate")}` };
  if (untested > 0) return spending("ratchet prepare", `gets cases for the ${plural(untested, "skill")} with none`);
  if (unproved > 0) return spending("ratchet sweep", `measures ${plural(unproved, "skill")}, and mends what fails`);
  if (waiting.length > 0) return spending("ratchet sweep", `tests ${plural(waiting.length, "stale candidate")} again`);
  if (faulty) return { command: `ratchet explain ${faulty.name}`, why: "says what to mend" };
  if (findings.some(({ level }) => level === "error")) return { command: "ratchet verify", why: "lists what to mend" };
  if (having("no-page").length > 0) return { command: "ratchet docs", why: "writes each skill's page; commit them" };
  if (having("no-ci-gate").length > 0) return { command: "ratchet init --ci github", why: "guards pull requests" };
  return { command: "ratchet cases draft <skill>", why: "nothing fails, so only harder cases can find more" };
}
