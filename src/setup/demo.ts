import { cpSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CONFIG_FILE } from "../core/config.js";
import { git } from "../util/git.js";
import { packageRoot, SCRATCH } from "../util/layout.js";
import { Recording } from "./recording.js";

export const DEMO_SKILL = "shop-policy";
export const RECORDING_FILE = "demo/recording.json";

/** A new git repository that holds the demo's skill and its cases. It is left for the user to look at. */
export async function demoRepository(): Promise<string> {
  const source = packageRoot();
  const root = realpathSync(mkdtempSync(join(tmpdir(), "ratchet-demo-")));
  for (const folder of ["skills", "suites", "heldout"]) {
    cpSync(join(source, folder, DEMO_SKILL), join(root, folder, DEMO_SKILL), { recursive: true });
  }
  cpSync(join(source, "demo", CONFIG_FILE), join(root, CONFIG_FILE));
  writeFileSync(join(root, ".gitignore"), `${SCRATCH}/\n`);

  await git(root, ["init", "--quiet"]);
  // Someone who has never set git up must still be able to adopt the proposal.
  if (!(await git(root, ["var", "GIT_AUTHOR_IDENT"], { accept: [128] }))) {
    await git(root, ["config", "user.name", "Demo owner"]);
    await git(root, ["config", "user.email", "demo@localhost"]);
  }
  await git(root, ["add", "--all"]);
  const tree = (await git(root, ["write-tree"])).trim();
  const commit = await git(root, ["commit-tree", "--no-gpg-sign", tree], {
    input: `Add ${DEMO_SKILL} and its cases\n`,
  });
  await git(root, ["update-ref", "HEAD", commit.trim()]);
  return root;
}

export function shippedRecording(): Recording {
  return Recording.parse(JSON.parse(readFileSync(join(packageRoot(), RECORDING_FILE), "utf8")));
}
