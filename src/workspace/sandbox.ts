import { CONFIG_FILE, type Config } from "../core/config.js";
import { messageOf, RatchetError } from "../util/errors.js";
import { oneLine } from "../util/text.js";
import { openWorkspace } from "./workspace.js";

export interface Sandbox {
  kind: "bubblewrap" | "seatbelt" | "none";
  /** Whether commands that a model wrote may run. */
  shell: boolean;
  /** Why there is none, where one was looked for. */
  problem?: string;
}

/** Probing takes a process of its own, so trials that may never run a command get a function. */
export type SandboxSource = Sandbox | (() => Promise<Sandbox>);

const PROBE_MS = 30_000;

/** Finds the machine's sandbox by running node in it, since one that is installed may still be forbidden to start. */
export async function findSandbox(setting: Config["sandbox"]): Promise<Sandbox> {
  if (setting === "off") return { kind: "none", shell: true };
  const kind = process.platform === "linux" ? "bubblewrap" : process.platform === "darwin" ? "seatbelt" : "none";
  const problem = kind === "none" ? `Ratchet has no sandbox for ${process.platform}` : await probe(kind);
  if (problem === null) return { kind, shell: true };
  if (setting === "auto") return { kind: "none", shell: false, problem };
  const install = kind === "bubblewrap" ? "Install bubblewrap and allow user namespaces, or set" : "Set";
  throw new RatchetError("input", `A sandbox is required, and none works here: ${problem}.`, {
    file: CONFIG_FILE,
    fix: `${install} \`sandbox: auto\` to go on without a shell for the agent.`,
  });
}

async function probe(kind: Sandbox["kind"]): Promise<string | null> {
  const workspace = openWorkspace({ root: null, files: {}, sandbox: { kind, shell: true }, network: false });
  try {
    const { exitCode, output } = await workspace.run("node --version", AbortSignal.timeout(PROBE_MS));
    return exitCode === 0 ? null : `node does not run in ${kind} (${oneLine(output, 200)})`;
  } catch (error) {
    return oneLine(messageOf(error), 300);
  } finally {
    workspace.remove();
  }
}
