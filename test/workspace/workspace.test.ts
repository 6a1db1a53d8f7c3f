import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { homedir, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterEach, describe, expect, inject, onTestFinished, test, vi } from "vitest";
import { isInside } from "../../src/util/files.js";
import { findSandbox } from "../../src/workspace/sandbox.js";
import { makeSkill, PATIENT, stored, workspaceWith } from "../agent/support.js";
import { folder, write } from "../support/builders.js";

const signal = new AbortController().signal;
const sandbox = await findSandbox("auto");
afterEach(() => vi.unstubAllEnvs());

test("is made on first use and leaves nothing behind", async () => {
  const root = folder();
  const before = readdirSync(tmpdir());
  const workspace = workspaceWith(stored({ "a/b.txt": "one" }), { root });
  expect([workspace.changed(), readdirSync(tmpdir())]).toEqual([[], before]);
  expect(await workspace.run("cat a/b.txt; chmod 500 a", signal)).toEqual({ exitCode: 0, output: "one" });
  workspace.remove();
  expect(readdirSync(tmpdir())).toEqual(before);
});

test("stays out of a repository that holds the temporary folder", () => {
  expect(isInside(tmpdir(), workspaceWith({}, { root: tmpdir() }).path())).toBe(false);
});

test("reports what was added, changed and removed, and not the skills", async () => {
  const workspace = workspaceWith(stored({ "./same": "1", edited: "1", "d/gone": "1", linked: "1" }));
  const { notes } = workspace.install([makeSkill("notes", "Take notes.")]);
  expect(readFileSync(join(notes, "SKILL.md"), "utf8")).toContain("Take notes.");
  expect(workspace.changed()).toEqual([]);
  await workspace.run("touch same; printf 2 > edited; rm d/gone; ln -sf same linked; mkdir empty; mkfifo pipe", signal);
  expect(workspace.changed()).toEqual(["d/gone", "edited", "empty", "linked", "pipe"]);
});

test("commands get no keys, and their output holds no temporary path", async () => {
  vi.stubEnv("SOME_API_KEY", "made-up-value");
  const { exitCode, output } = await workspaceWith().run('echo "$PWD/a [$SOME_API_KEY]"; echo b >&2; exit 4', signal);
  expect([exitCode, output]).toEqual([4, "./a []\nb\n"]);
});

test("off allows a shell with no sandbox", async () => {
  expect(await findSandbox("off")).toEqual({ kind: "none", shell: true });
});

test.runIf(process.platform === "linux")("a sandbox that is installed but cannot start counts as none", async () => {
  const bin = folder({ bwrap: "#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2; exit 1" });
  execFileSync("chmod", ["+x", join(bin, "bwrap")]);
  vi.stubEnv("PATH", `${bin}:${process.env.PATH}`);
  expect(await findSandbox("auto")).toEqual({
    kind: "none",
    shell: false,
    problem: expect.stringMatching(/No permissions/),
  });
  await expect(findSandbox("required")).rejects.toThrow(/^ratchet.yaml: A sandbox is required.*Install bubblewrap/);
});

describe.skipIf(sandbox.kind === "none")("in the sandbox", () => {
  test("the workspace is writable and the skills are only readable", async () => {
    const workspace = workspaceWith({}, { sandbox });
    workspace.install([makeSkill("notes", "Take notes.")]);
    const targets = "ok ../beside ../skills/notes/SKILL.md ../skills/new";
    const { output } = await workspace.run(`for f in ${targets}; do (echo >> $f) 2>/dev/null && echo $f; done`, signal);
    expect([output, workspace.changed()]).toEqual(["ok\n", ["ok"]]);
    expect(await workspace.run("grep -c Take ../skills/notes/SKILL.md; test -w /usr", signal)).toEqual({
      exitCode: 1,
      output: "1\n",
    });
  });

  test("the repository, the home folder, other trials and our variables are out of sight", async () => {
    const root = folder({ "heldout/a.yaml": "private" });
    write(homedir(), { "notes.txt": "private" });
    vi.stubEnv("SOME_API_KEY", "private");
    const other = workspaceWith(stored({ "a.txt": "private" }));
    const look = `cat ${root}/heldout/a.yaml ${homedir()}/notes.txt ${other.path()}/a.txt; env`;
    expect((await workspaceWith({}, { root }).run(look, signal)).output.match(/private(?!\/)/g)).toHaveLength(3);
    expect((await workspaceWith({}, { root, sandbox }).run(look, signal)).output).not.toMatch(/private(?!\/)/);
  });

  test.runIf(existsSync("/usr/share/misc"))("a repository under a system folder is hidden too", async () => {
    const look = "ls -A /usr/share 2>/dev/null";
    expect((await workspaceWith({}, { sandbox }).run(look, signal)).output).toContain("misc");
    expect((await workspaceWith({}, { sandbox, root: "/usr/share" }).run(look, signal)).output).toBe("");
    const worktree = folder({ ".git": "gitdir: /usr/share/.git/worktrees/one\n" });
    expect((await workspaceWith({}, { sandbox, root: worktree }).run(look, signal)).output).toBe("");
  });

  test("there is a network only where the suite asks", async () => {
    const server = createServer((_request, response) => response.end("reached"));
    await new Promise((done) => server.listen(0, "127.0.0.1", done));
    onTestFinished(() => void server.close());
    const get = `node -e 'http.get("http://127.0.0.1:${server.address().port}", (r) => r.pipe(process.stdout)).on("error", () => console.log("cut off"))'`;
    expect((await workspaceWith({}, { sandbox }).run(get, signal)).output).toBe("cut off\n");
    expect((await workspaceWith({}, { sandbox, network: true }).run(get, signal)).output).toBe("reached");
  });

  test("a node that lives in the home folder works, and shows nothing around it", () => {
    const node = join(homedir(), ".nvm/v20/bin/node");
    write(homedir(), { ".nvm/v20/bin/beside": "", ".nvm/v20/etc/npmrc": "" });
    copyFileSync(process.execPath, node);
    const code = `import { openWorkspace } from ${JSON.stringify(join(inject("dist"), "workspace/workspace.js"))};
      const workspace = openWorkspace({ root: ".", files: {}, sandbox: ${JSON.stringify(sandbox)}, network: false });
      const look = "node -p process.execPath; ls ${dirname(node)}/beside ${dirname(node)}/../etc 2>/dev/null";
      console.log((await workspace.run(look, new AbortController().signal)).output);`;
    expect(execFileSync(node, ["--input-type=module", "-e", code], { cwd: folder(), encoding: "utf8" }).trim()).toBe(
      node,
    );
  });

  test("the signal ends everything that the command started", async () => {
    const [workspace, stop] = [workspaceWith({}, { sandbox }), new AbortController()];
    const running = workspace.run("(while :; do echo >> beats; sleep 0.01; done) & wait", stop.signal);
    const beats = () => readFileSync(join(workspace.path(), "beats")).length;
    await expect.poll(beats, PATIENT).toBeGreaterThan(1);
    stop.abort();
    expect((await running).exitCode).toBeNull();
    const last = beats();
    await new Promise((done) => setTimeout(done, 150));
    expect(beats()).toBe(last);
  });
});
