import { execFileSync, spawn } from "node:child_process";
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { inject } from "vitest";
import { ratchet } from "../../src/index.js";
import { folder, write } from "./builders.js";

export const bin = () => join(inject("dist"), "cli", "bin.js");

/** A command in a test is over before optimised code or a small heap would pay off. */
const BRIEF = ["--no-opt", "--min-semi-space-size=16"];

/** Starts the compiled command. `done` gives its exit code, its output and, with --json, the parsed document. */
export function start(args, { cwd, env = {} } = {}) {
  const child = spawn(process.execPath, [...BRIEF, bin(), ...args], {
    cwd,
    env: { ...process.env, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"])
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  const done = new Promise((resolve) => {
    child.on("close", (code) => {
      const json = args.includes("--json") && output.stdout ? JSON.parse(output.stdout) : undefined;
      resolve({ code, ...output, json });
    });
  });
  return { child, done, output };
}

/** Handles for a folder that is, or will be, a git repository. */
export function at(root) {
  const git = (...args) => execFileSync("git", args, { cwd: root, encoding: "utf8", stdio: "pipe" }).trimEnd();
  return {
    root,
    git,
    /** The library, in this process: far quicker than the command, for tests that are not about the command line. */
    api: ratchet({ directory: root }),
    write: (files) => write(root, files),
    read: (path) => readFileSync(join(root, path), "utf8"),
    commit(message = "Change") {
      git("add", "-A");
      git("commit", "-qm", message);
    },
    signIn() {
      git("config", "user.name", "Owner");
      git("config", "user.email", "owner@example.com");
    },
    /** Runs the command and gives its text. */
    text: (...args) => start(["-C", root, ...args]).done,
    /** Runs the command with --json. */
    run: (...args) => start(["-C", root, ...args, "--json"]).done,
  };
}

/** A real git repository with these files in its first commit. */
export function repository(files) {
  const repo = at(folder(files));
  repo.git("init", "-q", "-b", "main");
  appendFileSync(join(repo.root, ".git", "config"), "[user]\nname = Owner\nemail = owner@example.com\n");
  repo.commit("Start");
  return repo;
}
