// Preloaded into the command. It numbers every step that changes the disk or starts a program, and fails at one:
// FAULT="kill 17" dies there, halfway through if it is a write; FAULT="full 17" has no space from there on.
// With FAULT="count" it prints the steps' names when the command ends.
import childProcess from "node:child_process";
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";

const [kind, at] = process.env.FAULT.split(" ");
const steps = [];
const { writeFileSync } = fs;

function watch(module, name) {
  const real = module[name];
  module[name] = (...args) => {
    const reached = steps.push(name) > Number(at);
    const fails = reached && (kind === "kill" || name === "writeFileSync");
    if (!fails) return real(...args);
    if (name === "writeFileSync") writeFileSync(args[0], args[1].slice(0, args[1].length / 2), args[2]);
    if (kind === "full") throw Object.assign(new Error("ENOSPC: no space left on device, write"), { code: "ENOSPC" });
    process.kill(process.pid, "SIGKILL");
  };
}

for (const name of ["writeFileSync", "renameSync", "rmSync"]) watch(fs, name);
watch(childProcess, "spawn");
syncBuiltinESMExports();
if (kind === "count") process.on("exit", () => writeFileSync(2, `\n${steps.join(" ")}`));
