import { spawn, spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import type { Socket } from "node:net";

export const HAS_GROUPS = process.platform !== "win32";

/** Remembers the last line that it reads, and ends those process groups once its input closes. */
const WATCHDOG = 'while read -r line; do live=$line; done; for id in $live; do kill -s KILL -- "-$id"; done';

const live = new Set<number>();
let watchdog: Socket | null | undefined;

/** Call this before starting a program, which would otherwise be unwatched while the watchdog starts. */
export function readyWatchdog(): void {
  if (watchdog !== undefined) return;
  watchdog = startWatchdog();
  process.once("exit", () => {
    for (const leader of live) endTree(leader);
  });
}

/** Ends the group that `pid` leads when we go, even by kill -9. The returned function withdraws that. */
export function endWithUs(pid: number): () => void {
  readyWatchdog();
  const report = () => watchdog?.write(`${[...live].join(" ")}\n`);
  live.add(pid);
  report();
  return () => {
    live.delete(pid);
    report();
  };
}

function startWatchdog(): Socket | null {
  if (!HAS_GROUPS) return null;
  const child = spawn("/bin/sh", ["-c", WATCHDOG], {
    cwd: "/",
    env: {},
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  // Without the watchdog, the exit handler still covers every orderly end.
  child.on("error", () => {}).unref();
  return (child.stdin as Socket | null)?.on("error", () => {}).unref() ?? null;
}

/** Ends a running process, its group, and the descendants that have started groups of their own. */
export function endTree(pid: number): void {
  if (!HAS_GROUPS) {
    spawnSync("taskkill", ["/pid", String(pid), "/t", "/f"], { stdio: "ignore" });
    return;
  }
  // Stopped first, so that the group starts nothing new while it is being listed.
  send(-pid, "SIGSTOP");
  const table = processTable();
  const tree = new Set([pid]);
  for (const member of tree) {
    for (const [id, parent, group] of table) if (parent === member || group === member) tree.add(id);
  }
  for (const member of tree) {
    send(-member, "SIGKILL");
    send(member, "SIGKILL");
  }
}

/** Ends what a finished process left running in its group. */
export function endGroup(pid: number): void {
  if (HAS_GROUPS) send(-pid, "SIGKILL");
}

function send(target: number, signal: NodeJS.Signals): void {
  try {
    process.kill(target, signal);
  } catch {
    // It has gone already.
  }
}

type Row = [id: number, parent: number, group: number];

function processTable(): Row[] {
  if (process.platform !== "linux") {
    const listing = spawnSync("/bin/ps", ["-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid="], { encoding: "utf8" });
    return [...(listing.stdout ?? "").matchAll(/(\d+) +(\d+) +(\d+)/g)].map((row) => row.slice(1).map(Number) as Row);
  }
  // Small containers have no ps.
  return readdirSync("/proc").flatMap((id): Row[] => {
    if (!/^\d+$/.test(id)) return [];
    try {
      const stat = readFileSync(`/proc/${id}/stat`, "utf8");
      const [, parent, group] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
      return [[Number(id), Number(parent), Number(group)]];
    } catch {
      return [];
    }
  });
}
