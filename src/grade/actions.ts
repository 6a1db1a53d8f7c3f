import type { ToolCall, Transcript } from "../core/agent.js";
import type { ExpectedCall, SuiteSettings } from "../core/suite.js";
import { listed, plural } from "../util/text.js";
import { describeCall } from "./describe.js";
import { holds, lacks, NO_WORKSPACE, type Observation, shown, ungraded } from "./observation.js";

const UNREPORTED = ungraded("The agent does not report its tool calls.");
/** A shell does not say whether it wrote, but the workspace shows it. */
const SHELL = /^(shell|bash|command_execution)$/i;

function callsOf({ steps }: Transcript): ToolCall[] {
  return steps.filter((step) => step.type === "tool");
}

export function toolCalled(transcript: Transcript, expected: ExpectedCall[]): Observation {
  if (!transcript.toolsReported) return UNREPORTED;
  const calls = callsOf(transcript);
  let next = 0;
  for (const [index, wanted] of expected.entries()) {
    next = calls.findIndex((call, at) => at >= next && fits(call, wanted)) + 1;
    if (next === 0) return lacks(whyNotCalled(calls, wanted, expected[index - 1]));
  }
  return holds(`The agent called ${expected.map(describeCall).join(", then ")}, which it must not.`);
}

function fits(call: ToolCall, { name, args, refused = call.refused }: ExpectedCall): boolean {
  return call.name === name && call.refused === refused && (!args || isSubset(args, call.args));
}

/** Objects may have more keys than are wanted, at any depth. Lists must match item for item. */
function isSubset(wanted: unknown, actual: unknown): boolean {
  if (wanted === null || typeof wanted !== "object") return wanted === actual;
  if (actual === null || typeof actual !== "object" || Array.isArray(wanted) !== Array.isArray(actual)) return false;
  if (Array.isArray(wanted) && wanted.length !== (actual as unknown[]).length) return false;
  return Object.entries(wanted).every(([key, value]) => isSubset(value, argument(actual, key)));
}

function argument(args: unknown, key: string): unknown {
  return args && typeof args === "object" && Object.hasOwn(args, key)
    ? (args as Record<string, unknown>)[key]
    : undefined;
}

/** Names the first thing that is wrong: the tool, an argument, the tool's answer, or the order. */
function whyNotCalled(calls: ToolCall[], wanted: ExpectedCall, before: ExpectedCall | undefined): string {
  const { name, args = {} } = wanted;
  const wrongKeys = (call: ToolCall) =>
    Object.keys(args).filter((key) => !isSubset(args[key], argument(call.args, key)));
  const [nearest] = calls
    .filter((call) => call.name === name)
    .sort((a, b) => wrongKeys(a).length - wrongKeys(b).length);
  if (!nearest) {
    const others = listed([...new Set(calls.map((call) => call.name))]);
    return `The agent must call ${describeCall(wanted)}, but called ${others ? `only ${others}` : "no tool"}.`;
  }
  if (before && calls.some((call) => fits(call, wanted))) {
    return `The agent must call ${describeCall(wanted)} after ${describeCall(before)}, and did not.`;
  }
  const wrong = wrongKeys(nearest).map(
    (key) => `${key} must be ${shown(args[key])} and was ${shown(argument(nearest.args, key))}`,
  );
  if (wrong.length > 0) return `The agent called ${name} with the wrong arguments: ${wrong.join("; ")}.`;
  return nearest.refused
    ? `The call to ${name} must succeed, but the tool refused it: ${shown(nearest.result)}.`
    : `The tool ${name} must refuse this call, but served it.`;
}

export function maxToolCalls(transcript: Transcript, limit: number): Observation {
  if (!transcript.toolsReported) return UNREPORTED;
  const count = callsOf(transcript).length;
  const made = `The agent made ${plural(count, "tool call")}`;
  return count <= limit
    ? holds(`${made}, but must make more than ${limit}.`)
    : lacks(`${made}, but may make at most ${limit}.`);
}

/** `changed` is null where the workspace is gone. An attempt to write counts, even if the tool refused it. */
export function readOnly(transcript: Transcript, changed: string[] | null, settings: SuiteSettings): Observation {
  if (changed?.length) return lacks(`The run must change nothing, but it changed ${listed(changed)}.`);
  const calls = callsOf(transcript);
  const writer = calls.find((call) => call.readOnly === false);
  if (writer) return lacks(`The run must only read, but the agent called ${writer.name}, which writes.`);
  if (!changed) return NO_WORKSPACE;
  // A product's state lies outside the workspace, so only the calls can show that it was left alone.
  if (settings.product || settings.tools.length > 0 || settings.mcp.length > 0) {
    if (!transcript.toolsReported) return UNREPORTED;
    const unknown = calls.find((call) => call.readOnly === null && !SHELL.test(call.name));
    if (unknown) return ungraded(`The tool ${unknown.name} does not say whether it only reads.`);
  }
  return holds("The run must change something, and changed nothing.");
}

export function skillUsed({ loaded }: Transcript, name: string): Observation {
  if (!loaded) return ungraded("The agent does not report which skills it loads.");
  if (loaded.includes(name)) return holds(`The agent loaded the skill ${name}, which must stay out of this request.`);
  return lacks(
    `The agent must load the skill ${name}, but loaded ${loaded.length > 0 ? `only ${listed(loaded)}` : "none"}.`,
  );
}

export function finished({ end }: Transcript): Observation {
  if (end === "finished") return holds("The run reached an end, which it must not.");
  return lacks(
    end === "limit"
      ? "The agent must finish its answer, but ran out of turns or tokens."
      : "The agent must finish its answer, but the model's provider refused the request.",
  );
}
