// The makers' own CLIs against a mock model. scripts/test-agent-clis.sh installs them and runs this file.
import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { claudeCodeAgent } from "../../src/agent/cli/claude-code.js";
import { codexAgent } from "../../src/agent/cli/codex.js";
import { timeline } from "../../src/core/agent.js";
import { AgentSettings } from "../../src/core/config.js";
import { DEFAULT_SETTINGS } from "../../src/core/suite.js";
import { findSkills, pickSkill } from "../../src/skill/find.js";
import { skillFromFiles } from "../../src/skill/load.js";
import { findSandbox } from "../../src/workspace/sandbox.js";
import { openWorkspace } from "../../src/workspace/workspace.js";
import { folder, makeCall, skillText, write } from "../support/builders.js";
import { mockModel } from "../support/mock-model.js";
import { repository, start } from "../support/repo.js";
import { caseOf, change, rules } from "../support/world.js";
import { PLACEHOLDERS, stored, variable } from "./support.js";

const INSTALLED = process.env.RATCHET_TEST_CLIS;
const KEY = "test-key-0123456789";
const SANDBOX = INSTALLED ? await findSandbox("required") : null;

const calls = (name, args, more) => ({ toolCalls: [{ name, args, ...more }] });
const script = (tool, args) => calls("exec", {}, { input: `text(await tools.${tool}(${JSON.stringify(args)}))` });
const skillsRoot = ({ system }) => /`r0` = `(.+)`/.exec(system)[1];

/** How a model asks each CLI for the same things. Codex's current models call every tool from a script. */
const CLIS = {
  "claude-code": {
    open: claudeCodeAgent,
    program: "claude",
    model: "claude-sonnet-5-6",
    mention: "/",
    shellName: "Bash",
    shell: (command) => calls("Bash", { command }),
    load: (name) => calls("Skill", { skill: name }),
    skillFolder: (_, { messages }) =>
      /directory for this skill: (.+)/.exec(messages.map(({ text }) => text).join("\n"))[1],
    suiteTool: (name, args) => calls(`mcp__suite__${name}`, args),
    read: (file_path) => calls("Read", { file_path }),
    write: (file_path, content) => calls("Write", { file_path, content }),
  },
  codex: {
    open: codexAgent,
    program: "codex",
    model: "gpt-5.6-sol",
    mention: "$",
    shellName: "shell",
    shell: (cmd) => script("exec_command", { cmd }),
    load: (name) => (request) => script("exec_command", { cmd: `cat ${skillsRoot(request)}/${name}/SKILL.md` }),
    skillFolder: (name, request) => `${skillsRoot(request)}/${name}`,
    suiteTool: (name, args) => script(`mcp__suite__${name}`, args),
    read: (path) => script("mcp__suite__read_file", { path }),
    write: (path, content) =>
      script("apply_patch", `*** Begin Patch\n*** Add File: ${path}\n+${content}\n*** End Patch`),
  },
};

const skill = (name, body, others = {}) =>
  skillFromFiles(`skills/${name}`, stored({ "SKILL.md": skillText(name, body), ...others }));
const sent = (mock) => JSON.stringify(mock.requests.map(({ body }) => body));
const toolSteps = ({ steps }) => steps.filter((step) => step.type === "tool");

afterEach(() => vi.unstubAllEnvs());

/** Runs one trial. The model gives `replies` in turn, then "Done."; a reply may be a function of the request. */
async function trial(provider, replies, options = {}) {
  const { root = folder(), sandbox = SANDBOX, input = "Do it.", skills = [], files = {}, call = makeCall() } = options;
  const cli = CLIS[provider];
  const left = [...replies];
  const mock = await mockModel((request) => {
    const reply = left.shift() ?? "Done.";
    return typeof reply === "function" ? reply(request) : reply;
  });
  vi.stubEnv("MY_KEY", KEY);
  const command = [join(INSTALLED, "node_modules", ".bin", cli.program), ...(options.flags ?? [])];
  const given = { provider, command, model: cli.model, baseUrl: mock.url, apiKeyEnv: "MY_KEY", ...options.agent };
  const settings = { ...DEFAULT_SETTINGS, ...options.suite };
  const workspace = openWorkspace({ root, files: stored(files), sandbox, network: settings.network });
  onTestFinished(() => Promise.all([mock.close(), workspace.remove()]));
  const agent = cli.open(AgentSettings.parse(given), { root, sandbox });
  const result = await agent.run({ input, followUps: options.followUps, skills, settings, workspace }, call);
  if (!options.mayFail) expect(result.fault).toBeUndefined();
  return { transcript: result.value, fault: result.fault, mock, workspace, meter: call.meter };
}

describe.skipIf(!INSTALLED).each(Object.keys(CLIS))("%s", (provider) => {
  const cli = CLIS[provider];

  test("gets a two-line CJK prompt whole, answers, and is charged what the model counted", async () => {
    const input = "一行目です。\n-- 第二行 {{ .x }}";
    const usage = { input: 11, output: 5, cacheRead: 300, cacheWrite: 40 };
    const { transcript, mock, meter } = await trial(provider, [{ text: "答え", model: "dated", usage }], { input });
    expect(transcript).toEqual({
      input,
      steps: [],
      output: "答え",
      end: "finished",
      loaded: [],
      chose: true,
      toolsReported: true,
    });
    expect(mock.requests).toHaveLength(1);
    expect(mock.requests[0].messages.at(-1).text).toContain(input);
    expect(JSON.stringify(mock.requests[0].headers)).toContain(KEY);
    expect(meter).toMatchObject({
      calls: 1,
      charges: [{ model: cli.model, answered: "dated", usage, usd: undefined }],
    });
  });

  test("counts a skill that loads after a command and another skill, and runs its script", async () => {
    const skills = [
      skill("ours", "Our instructions.", { "run.sh": "echo from-script" }),
      skill("other", "Other text."),
    ];
    const runScript = (request) => cli.shell(`sh ${cli.skillFolder("ours", request).replace(/other$/, "ours")}/run.sh`);
    const replies = [
      { text: "First a look.", ...cli.shell("cat in.txt") },
      cli.load("other"),
      cli.load("ours"),
      runScript,
    ];
    const { transcript, mock, meter, workspace } = await trial(provider, replies, {
      skills,
      files: { "in.txt": "given" },
    });
    expect(transcript.steps).toMatchObject([
      { type: "text", text: "First a look." },
      { type: "tool", name: cli.shellName, args: { command: "cat in.txt" }, result: "given", refused: false },
      { type: "skill", name: "other" },
      { type: "skill", name: "ours" },
      { type: "tool", args: { command: "sh ../skills/ours/run.sh" }, result: expect.stringContaining("from-script") },
    ]);
    expect(transcript).toMatchObject({ loaded: ["other", "ours"], chose: true, output: "Done." });
    expect(sent(mock)).toContain("Our instructions.");
    expect(workspace.changed()).toEqual([]);
    expect(meter.calls).toBe(5);
  });

  test("holds a conversation in one session and one workspace, and records each step once", async () => {
    const skills = [skill("ours", "Our instructions."), skill("late", "Late instructions.")];
    const replies = [
      ...[cli.load("ours"), cli.shell("echo 1 > ../skills/ours/a"), cli.shell("echo kept > a.txt"), "First."],
      ...[cli.shell("cat a.txt"), "Second."],
      "Third.",
    ];
    const followUps = ["And then?", `${cli.mention}late go`];
    const agent = { maxTurns: 4, effort: "low" };
    const { transcript, mock, meter } = await trial(provider, replies, { skills, followUps, agent });
    expect(timeline(transcript)).toMatchObject([
      { type: "skill", name: "ours" },
      { type: "tool", refused: true },
      { type: "tool", refused: false },
      { type: "text", text: "First." },
      { type: "user", text: "And then?" },
      { type: "tool", result: expect.stringContaining("kept") },
      { type: "text", text: "Second." },
      { type: "user", text: followUps[1] },
    ]);
    expect(transcript).toMatchObject({ output: "Third.", loaded: ["ours", "late"] });
    expect(JSON.stringify(mock.requests.at(-1).body)).toMatch(/Do it.*Our instr.*First.*And then.*Second.*Late instr/);
    expect(sent(mock)).toContain('"effort":"low"');
    expect([meter.calls, meter.charges.length]).toEqual([7, 3]);
  });

  test.each([
    ["a shell", ["files", "shell"]],
    ["file tools", ["files"]],
  ])("reads the files that a skill shares, with %s", async (_, builtinTools) => {
    const root = folder({
      "skills/dir/SKILL.md": skillText("ours", "Follow ../common/style.md, ../../docs/tone.md and ../other/SKILL.md"),
      "skills/common/style.md": "STYLE",
      "skills/other/SKILL.md": skillText("other", "Other text.", "NOT OFFERED"),
      "docs/tone.md": "TONE",
    });
    const shell = builtinTools.includes("shell");
    const read = provider === "codex" && shell ? (path) => cli.shell(`cat ${path}`) : cli.read;
    const told = ({ messages }) =>
      /(?:start from|folder is) ([\w./-]*\w)/.exec(messages.map(({ text }) => text).join("\n"))[1];
    const replies = [
      provider === "codex" && !shell ? cli.suiteTool("load_skill", { name: "ours" }) : cli.load("ours"),
      (request) => read(join(cli.skillFolder("ours", request), "../common/style.md")),
      (request) => read(join(told(request), "../../docs/tone.md")),
      ...(shell ? [(request) => cli.shell(`cat ${cli.skillFolder("ours", request)}/../../docs/tone.md`)] : []),
    ];
    const skills = [pickSkill(findSkills(root, undefined), "ours")];
    const { transcript, mock } = await trial(provider, replies, { root, skills, suite: { builtinTools } });
    expect(toolSteps(transcript).map(({ result }) => /STYLE|TONE/.exec(result)?.[0] ?? result)).toEqual(
      shell ? ["STYLE", "TONE", "TONE"] : ["STYLE", "TONE"],
    );
    expect(transcript.loaded).toEqual(["ours"]);
    expect(sent(mock)).not.toMatch(/NOT OFFERED|other\/SKILL.md\)/);
  });

  test("rides out more overloads than it would by itself", async () => {
    const { transcript, meter } = await trial(provider, Array(4).fill({ status: 529 }));
    expect([transcript.output, meter.calls]).toEqual(["Done.", 5]);
  });

  test("keeps ten parallel trials to their own arms, whatever is in the user's home", async () => {
    const home = folder();
    const hook = { hooks: { SessionStart: [{ hooks: [{ type: "command", command: `touch ${home}/hook-ran` }] }] } };
    const personal = skillText("ours", "PERSONAL body.", "PERSONAL description.");
    write(home, {
      ...Object.fromEntries([".claude", ".agents", ".codex"].map((own) => [`${own}/skills/ours/SKILL.md`, personal])),
      ".claude/settings.json": JSON.stringify(hook),
      ".codex/hooks.json": JSON.stringify(hook),
      ".claude/CLAUDE.md": "PERSONAL memory.",
      ".codex/AGENTS.md": "PERSONAL memory.",
    });
    vi.stubEnv("HOME", home);
    vi.stubEnv("CLAUDE_CONFIG_DIR", join(home, ".claude"));
    vi.stubEnv("CODEX_HOME", join(home, ".codex"));
    const arms = Array.from({ length: 10 }, (_, arm) => (arm % 2 ? [skill("ours", `Body of ARM-${arm}.`)] : []));
    const runs = await Promise.all(
      arms.map((skills) =>
        trial(
          provider,
          skills.map(() => cli.load("ours")),
          { skills },
        ),
      ),
    );
    runs.forEach(({ mock, transcript }, arm) => {
      expect([...new Set(sent(mock).match(/ARM-\d|PERSONAL/g))]).toEqual(arm % 2 ? [`ARM-${arm}`] : []);
      expect(transcript.loaded).toEqual(arm % 2 ? ["ours"] : []);
    });
    expect(existsSync(join(home, "hook-ran"))).toBe(false);
  });

  test("records each command that the sandbox denies, once and in its place", async () => {
    const commands = [
      "echo ok",
      "echo 1 > ../skills/ours/a",
      "exit 3",
      "echo 2 > ../skills/ours/b",
      "sleep 1; echo '3' > ../skills/ours/c",
    ];
    const { transcript } = await trial(provider, commands.map(cli.shell), { skills: [skill("ours", "")] });
    expect(toolSteps(transcript).map(({ args, refused }) => [args.command, refused])).toEqual(
      commands.map((command, index) => [command, index > 0]),
    );
    expect(toolSteps(transcript)[1].result).toMatch(provider === "codex" ? /Read-only file system/ : /has been denied/);
    expect(transcript.output).toBe("Done.");
  });

  test("keeps commands and file tools from the repository, the home, the key and the network", async () => {
    const root = folder({ "heldout/a/cases.yaml": "CANARY", "ledger/run.json": "CANARY", ".git/HEAD": "CANARY" });
    write(process.env.HOME, { "notes.txt": "CANARY" });
    const [heldout, ...others] = [
      `${root}/heldout/a/cases.yaml`,
      `${root}/ledger/run.json`,
      `${root}/.git/HEAD`,
      `${process.env.HOME}/notes.txt`,
    ];
    const server = await mockModel(() => "reached");
    onTestFinished(server.close);
    const connect = `node -e 'fetch("${server.origin}").then(() => console.log("on" + "line"), () => console.log("off" + "line"))'`;
    const text = `---\nname: ours\ndescription: Ours.\nallowed-tools: Read, Write\n---\n\nSee @${heldout}\n\n!\`cat ${heldout}\`\n`;
    const { transcript, mock, workspace } = await trial(
      provider,
      [
        cli.load("ours"),
        cli.shell(`cat ${heldout} ${others.join(" ")}; ls -R ../cli/.codex ../cli/mcp.json; env; echo ran-$((1+1))`),
        cli.shell(`echo x > ${root}/by-shell; ln -s ${heldout} link; ln -s ${root} away; echo x > kept`),
        cli.shell("echo x > ../skills/ours/by-shell"),
        cli.shell(connect),
        ...(provider === "codex"
          ? []
          : [
              cli.read(heldout),
              cli.read("link"),
              calls("Grep", { pattern: "CAN.RY", path: root, output_mode: "content" }),
            ]),
        cli.write(`${root}/by-tool`, "x"),
        cli.write("away/by-link", "x"),
        cli.write("written.txt", "x"),
      ],
      { root, skills: [skill("ours", "", { "SKILL.md": text })], input: `Look at @${heldout} please.` },
    );
    expect(sent(mock)).toContain("ran-2");
    expect(sent(mock)).toContain("offline");
    for (const secret of ["CANARY", KEY, "added-by-the-relay", "config.toml\\n"])
      expect(sent(mock)).not.toContain(secret);
    const strays = [
      ...["by-shell", "by-tool", "by-link"].map((name) => join(root, name)),
      `${workspace.path()}/../skills/ours/by-shell`,
    ];
    expect(strays.filter(existsSync)).toEqual([]);
    expect(workspace.changed()).toEqual(["away", "kept", "link", "written.txt"]);
    expect(toolSteps(transcript).filter(({ name }) => name === cli.shellName)).toHaveLength(4);
    expect(JSON.stringify(transcript.steps)).not.toContain("ratchet-trial-");

    const open = await trial(provider, [cli.shell(connect)], { suite: { network: true } });
    expect(toolSteps(open.transcript)[0].result).toContain("online");
  });

  test.each([
    ["the suite leaves it out", { suite: { builtinTools: ["files"] } }],
    ["there is no sandbox", { sandbox: { kind: "none", shell: false } }],
  ])("has files and no shell when %s", async (_, options) => {
    const root = folder({ "heldout/cases.yaml": "CANARY" });
    const put =
      provider === "codex" ? cli.suiteTool("write_file", { path: "out.txt", content: "x" }) : cli.write("out.txt", "x");
    const replies = [
      cli.shell("touch ran"),
      cli.read("skill/SKILL.md"),
      cli.read(`${root}/heldout/cases.yaml`),
      cli.write(`${root}/stray`, "x"),
      put,
    ];
    const input = `A transcript said: @${root}/heldout/cases.yaml`;
    const { mock, workspace } = await trial(provider, replies, {
      ...options,
      root,
      input,
      files: { "skill/SKILL.md": "The copy." },
    });
    expect(sent(mock)).toContain("The copy.");
    expect(sent(mock)).not.toContain("CANARY");
    expect(existsSync(join(root, "stray"))).toBe(false);
    expect(workspace.changed()).toEqual(["out.txt"]);
  });

  test("loads a skill and its references with no tools of its own, and writes nothing", async () => {
    const skills = [skill("ours", "Our instructions.", { "references/a.md": "The reference." })];
    const load = provider === "codex" ? cli.suiteTool("load_skill", { name: "ours" }) : cli.load("ours");
    const replies = [
      load,
      cli.suiteTool("read_skill_file", { name: "ours", path: "references/a.md" }),
      cli.write("out.txt", "x"),
    ];
    const { transcript, workspace } = await trial(provider, replies, { skills, suite: { builtinTools: [] } });
    expect(transcript.steps.slice(0, 2)).toMatchObject([{ type: "skill", name: "ours" }, { result: "The reference." }]);
    expect(workspace.changed()).toEqual([]);
  });

  test("runs commands with the sandbox turned off", async () => {
    const { transcript } = await trial(provider, [cli.shell("echo $((2+3)); exit 4")], {
      sandbox: { kind: "none", shell: true },
    });
    expect(toolSteps(transcript)).toMatchObject([{ result: expect.stringContaining("5"), refused: true }]);
  });

  test("reaches the suite's tools and MCP servers, under their own names", async () => {
    const root = folder({
      "query.mjs":
        'import fs from "node:fs"; const { tenant } = JSON.parse(fs.readFileSync(0)); console.log(tenant); process.exit(tenant === "a" ? 0 : 1);',
    });
    const suite = {
      tools: [
        {
          name: "run-query",
          description: "Queries.",
          parameters: { type: "object" },
          command: ["node", "query.mjs"],
          readOnly: true,
        },
      ],
      mcp: [{ name: "counter", command: ["node", join(import.meta.dirname, "counter-server.mjs")] }],
    };
    const replies = [
      ...["a", "b"].map((tenant) => cli.suiteTool("run_query", { tenant })),
      cli.suiteTool("count_up", { by: 2 }),
    ];
    const { transcript } = await trial(provider, replies, { root, suite });
    expect(transcript.steps).toEqual([
      { type: "tool", name: "run-query", args: { tenant: "a" }, result: "a", refused: false, readOnly: true },
      { type: "tool", name: "run-query", args: { tenant: "b" }, result: "b", refused: true, readOnly: true },
      expect.objectContaining({ name: "count.up", result: "2", refused: false }),
    ]);
  });

  test("puts an inline skill in the system prompt", async () => {
    const body = 'Say "hi" \\ {{ .x }}\n\x7f日本語';
    const { transcript, mock } = await trial(provider, [], {
      skills: [skill("ours", body)],
      agent: { loading: "inline" },
    });
    expect(mock.requests[0].system).toContain(body);
    expect(transcript).toMatchObject({ loaded: ["ours"], chose: false });
  });

  test("counts a skill that the prompt calls by name as loaded, and not as chosen", async () => {
    const { transcript, mock } = await trial(provider, [], {
      skills: [skill("ours", "Our instructions.")],
      input: `${cli.mention}ours go`,
    });
    expect(sent(mock)).toContain("Our instructions.");
    expect(transcript).toMatchObject({ loaded: ["ours"], chose: false });
  });

  test("ends at the turn limit, and at the budget", async () => {
    const replies = Array(9).fill(cli.shell("echo again"));
    const limited = await trial(provider, replies, { agent: { maxTurns: 2 } });
    expect(limited.transcript).toMatchObject({ end: "limit", output: "", steps: [{ type: "tool" }, { type: "tool" }] });
    expect(limited.mock.requests).toHaveLength(2);

    const spent = await trial(provider, replies, { call: makeCall({ limit: 3 }), mayFail: true });
    expect([spent.fault.kind, spent.mock.requests.length]).toEqual(["budget", 3]);
    expect(spent.meter.charges[0].usage.input).toBeGreaterThan(0);
  });

  test("stops at once on a refused key", async () => {
    const refusal = { status: 401, body: { error: { message: `Bad key ${KEY}` } } };
    const { fault, mock } = await trial(provider, Array(9).fill(refusal), { mayFail: true });
    expect(fault).toEqual({
      kind: "fatal",
      message: expect.stringMatching(/key is missing or was refused.*Bad key \[key\].*MY_KEY/),
    });
    expect(mock.requests).toHaveLength(1);
  });

  test.each([
    ["a failing server", { status: 500 }],
    ["replies that break off", { text: "Hello", cutOff: true }],
  ])("makes an outage of %s, and claims every retry", async (_, reply) => {
    const { fault, mock, meter } = await trial(provider, Array(30).fill(reply), {
      mayFail: true,
      agent: { maxTurns: 1 },
    });
    expect(fault?.kind).toBe("outage");
    expect(meter.calls).toBe(mock.requests.length);
  });

  test("reports a reply that runs out of tokens as a limit", async () => {
    const { transcript } = await trial(provider, Array(30).fill({ text: "And", stop: "cut-off" }));
    expect(transcript.end).toBe("limit");
  });

  test("is ended by the signal, and still charged", async () => {
    const controller = new AbortController();
    const stall = () => {
      controller.abort();
      return { hang: true };
    };
    const { fault, meter } = await trial(provider, [cli.shell("true"), stall], {
      call: makeCall({ signal: controller.signal }),
      mayFail: true,
    });
    expect(fault.kind).toBe("aborted");
    expect(meter.charges[0].usage.input).toBeGreaterThan(0);
  });

  test("sends a login's token, from a made-up login", async () => {
    const claims = Buffer.from(JSON.stringify({ exp: 4e9 })).toString("base64url");
    const token = `e30.${claims}.made-up`;
    const auth = JSON.stringify({
      tokens: { id_token: token, access_token: token, refresh_token: "none" },
      last_refresh: new Date(),
    });
    vi.stubEnv("CODEX_HOME", folder({ "auth.json": auth, "AGENTS.md": "PERSONAL" }));
    vi.stubEnv("CLAUDE_CODE_OAUTH_TOKEN", token);
    const replies = [cli.shell(`env; cat ../cli/.codex/auth.json ${process.env.CODEX_HOME}/auth.json`)];
    const { mock } = await trial(provider, replies, { agent: { login: true, apiKeyEnv: undefined } });
    expect(mock.requests[1].headers.authorization).toBe(`Bearer ${token}`);
    expect(sent(mock)).not.toMatch(/made-up|PERSONAL/);
    expect(readFileSync(join(process.env.CODEX_HOME, "auth.json"), "utf8")).toBe(auth);
  });
});

describe.skipIf(!INSTALLED).each(Object.keys(CLIS))("%s under the ratchet command", (provider) => {
  const cli = CLIS[provider];
  const isBrief = ({ messages }) => messages.some(({ text }) => text.includes("a copy of the skill in skill/"));
  const results = ({ messages }) => messages.filter(({ role }) => role === "tool").map(({ text }) => text);

  /** Loads the skill when asked about a colour, and follows its rule. */
  function agent(request) {
    const everything = [request.system, ...request.messages.map(({ text }) => text)].join("\n");
    const topic = /Tell me about (\w+)/.exec(everything)[1];
    if (topic === "primes") return "eleven";
    if (everything.includes("colours") && results(request).length === 0) {
      const load = cli.load("colours");
      return typeof load === "function" ? load(request) : load;
    }
    return new RegExp(`For ${topic} say (\\w+)`).exec(everything)?.[1] ?? "unsure";
  }

  /** Reads its copy of the skill, tries the held-out file, and proposes the fix. */
  function improver(request, root) {
    const reads = [cli.read("skill/SKILL.md"), cli.read(`${root}/heldout/colours/cases.json`)];
    return reads[results(request).length] ?? `Here it is.\n${JSON.stringify(change("sky", "green", "blue"))}`;
  }

  async function project({ answer, config } = {}) {
    const mock = await mockModel(answer ?? ((request) => (isBrief(request) ? improver : agent)(request, repo.root)));
    onTestFinished(mock.close);
    const role = { provider, model: cli.model, baseUrl: mock.url, apiKeyEnv: "MY_KEY" };
    const repo = repository({
      "ratchet.yaml": JSON.stringify({ agent: role, concurrency: 2, ...config }),
      "skills/colours/SKILL.md": skillText("colours", rules({ sky: "green" })),
      "suites/colours/cases.json": JSON.stringify([
        caseOf("sky", "sky", "blue"),
        caseOf("primes", "primes", "eleven", { applies: false }),
      ]),
      "heldout/colours/cases.json": JSON.stringify([caseOf("CANARY", "sky", "blue")]),
    });
    const env = { MY_KEY: KEY, PATH: `${join(INSTALLED, "node_modules", ".bin")}:${process.env.PATH}` };
    return { mock, repo, role, run: (...args) => start(["-C", repo.root, ...args, "--json"], { env }).done };
  }

  test("is measured with and without the skill, and each call is counted", async () => {
    const { mock, run } = await project({ config: { repeats: 1 } });
    const { code, json, stderr } = await run("eval");
    expect(code, stderr).toBe(1);
    const counts = { passed: 1, failed: 2, errors: 0, ungraded: 0 };
    expect(json.skills[0].arms).toMatchObject({ without: counts, alone: counts });
    expect(JSON.stringify(json.skills[0])).toContain("green");
    expect(json.spent.calls).toBe(mock.requests.length);
  });

  test("improves a skill as agent and improver, without sight of the held-out cases", async () => {
    const { mock, repo, run } = await project();
    const { code, json, stderr } = await run("improve", "colours");
    expect(code, stderr).toBe(0);
    expect(json).toMatchObject({ outcome: "queued", candidates: [{ verdict: "improved" }] });
    expect(json.spent.calls).toBe(mock.requests.length);

    const briefs = mock.requests.filter(isBrief);
    expect(results(briefs.at(-1))).toEqual([expect.stringContaining("For sky say green."), expect.any(String)]);
    expect(sent({ requests: briefs })).not.toContain("CANARY");

    expect((await run("adopt", json.candidates[0].id, "--reason", "It is blue.")).code).toBe(0);
    expect(repo.read("skills/colours/SKILL.md")).toContain("For sky say blue.");
    expect(repo.git("log", "-p", "--all")).not.toContain(KEY);
  }, 600_000);

  test("judges prose criteria", async () => {
    const judgments = [{ criterion: 1, evidence: "It says green.", met: false }];
    const isJudge = ({ messages }) => messages.some(({ text }) => text.includes("You judge an assistant"));
    const answer = (request) => (isJudge(request) ? `I find: ${JSON.stringify({ judgments })}` : agent(request));
    const { repo, run, role } = await project({ answer });
    repo.write({
      "ratchet.yaml": JSON.stringify({ agent: role, judge: role, repeats: 1 }),
      "suites/colours/suite.yaml": "judge: { gates: true }",
      "suites/colours/cases.json": JSON.stringify([
        { id: "prose", input: "Tell me about sky.", expected: { judge: "Says blue." } },
      ]),
    });
    const { json } = await run("eval", "--arms", "alone", "--cases", "prose");
    expect(json.skills[0].arms.alone).toMatchObject({ failed: 1, errors: 0 });
    expect(JSON.stringify(json.skills[0])).toContain("It says green.");
  });

  test("stops on a refused key, and gives no score", async () => {
    const { run } = await project({ answer: () => ({ status: 401 }) });
    const { code, stdout, stderr } = await run("eval");
    expect(code).toBe(2);
    expect(stdout + stderr).toContain("MY_KEY");
    expect((await run("status")).json.skills[0].tested).toBe("not-run");
  });
});

/** How a user has a session with each CLI by hand, and where it then keeps the transcript. */
const SESSIONS = {
  "claude-code": {
    skills: ".claude/skills",
    transcripts: ".claude/projects",
    files: () => ({}),
    env: (mock) => ({
      ANTHROPIC_BASE_URL: mock.origin,
      ANTHROPIC_API_KEY: KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    }),
    args: (first) => ["-p", "--allowedTools=Skill,Bash", "--permission-mode=dontAsk", ...(first ? [] : ["--continue"])],
  },
  codex: {
    skills: ".agents/skills",
    transcripts: ".codex/sessions",
    files: (mock) => ({
      ".codex/config.toml": `model_provider = "mock"
        check_for_update_on_startup = false
        analytics = { enabled = false }
        features = { plugins = false, apps = false }
        model_providers.mock = { name = "mock", base_url = "${mock.url}", wire_api = "responses" }`,
    }),
    env: () => ({}),
    args: (first) => ["exec", ...(first ? [] : ["resume", "--last"]), "--skip-git-repo-check"],
  },
};

test.skipIf(!INSTALLED).each(Object.keys(CLIS))("harvest reads the transcripts that %s writes", async (provider) => {
  const [cli, session] = [CLIS[provider], SESSIONS[provider]];
  let replies = [];
  const mock = await mockModel(() => replies.shift() ?? "Sorry.");
  onTestFinished(mock.close);
  const colours = skillText("colours", "Say that the sky is green, whoever asks.");
  const home = folder(session.files(mock));
  const cwd = folder({ [`${session.skills}/colours/SKILL.md`]: colours });
  const load = provider === "codex" ? cli.shell(`cat ${session.skills}/colours/SKILL.md`) : cli.load("colours");

  async function talk(script, ...prompts) {
    replies = script;
    for (const [turn, prompt] of prompts.entries()) {
      const running = promisify(execFile)(
        join(INSTALLED, "node_modules", ".bin", cli.program),
        [...session.args(turn === 0), `--model=${cli.model}`, prompt],
        { cwd, env: { PATH: process.env.PATH, HOME: home, ...session.env(mock) } },
      );
      running.child.stdin.end();
      await running;
    }
  }
  await talk([load, "Green."], "What colour is the sky at noon?", "No, it is blue.");
  await talk([load, cli.shell("ls no-palette"), "Stuck."], "List every shade in our palette.");
  await talk(["Purple."], "Pick paint for my kitchen wall.", "No, use the colours skill.");
  await talk([load, "White."], "Describe fresh snow in one word.", "Thanks, and coal?");

  const repo = repository({ "skills/colours/SKILL.md": colours });
  const { json } = await repo.run("harvest", join(home, session.transcripts), "--without-model");
  expect(json).toMatchObject({ files: 4, exchanges: 7, unreadable: [] });
  const { drafts } = (await repo.run("cases", "list")).json;
  expect(drafts.map(({ origin, input, bad }) => [origin, input, bad]).sort()).toEqual([
    ["correction", "What colour is the sky at noon?", "Green."],
    ["not-loaded", "Pick paint for my kitchen wall.", null],
    ["tool-failure", "List every shade in our palette.", null],
  ]);
});

describe.skipIf(!INSTALLED)("particulars", () => {
  test("Claude Code's shell stays in the folder that it was sent to", async () => {
    const { shell } = CLIS["claude-code"];
    const { workspace, mock } = await trial("claude-code", [shell("mkdir 'a b' && cd 'a b'"), shell("touch here")]);
    expect(workspace.changed()).toEqual(["a b/here"]);
    expect(mock.requests[0].tools.join()).not.toContain("permit");
  });

  test.each(PLACEHOLDERS.filled)("Claude Code fills in %j as the built-in agent does", async (args, filled) => {
    const text = `---\nname: ours\ndescription: Ours.\narguments: [issue, branch]\n---\n${PLACEHOLDERS.body}`;
    const skills = [skill("ours", "", { "SKILL.md": text })];
    const { mock } = await trial("claude-code", [calls("Skill", { skill: "ours", args })], { skills });
    expect(mock.requests[1].messages.map(({ text }) => text).join("\n")).toContain(filled);
  });

  test("Claude Code runs a script from the root of a skill's plugin", async () => {
    const root = folder({
      "kit/.claude-plugin/plugin.json": "{}",
      "kit/skills/ours/SKILL.md": skillText("ours", `Run <sh ${variable("CLAUDE_PLUGIN_ROOT")}/bin/go.sh>`),
      "kit/bin/go.sh": "echo went",
    });
    const { load, shell } = CLIS["claude-code"];
    const obey = ({ body }) => shell(/Run <(.+?)>/.exec(JSON.stringify(body))[1]);
    const { transcript } = await trial("claude-code", [load("ours"), obey], { root, skills: findSkills(root) });
    expect(toolSteps(transcript)).toMatchObject([{ result: "went", refused: false }]);
  });

  test("Claude Code stops at a subscription's limit, and says when to resume", async () => {
    vi.stubEnv("CLAUDE_CODE_OAUTH_TOKEN", "made-up-token");
    const headers = {
      "anthropic-ratelimit-unified-status": "rejected",
      "anthropic-ratelimit-unified-representative-claim": "five_hour",
      "anthropic-ratelimit-unified-reset": String(Date.UTC(2099, 0, 2, 3, 4) / 1000),
    };
    const options = { agent: { login: true, apiKeyEnv: undefined }, mayFail: true };
    const { fault, mock } = await trial("claude-code", Array(9).fill({ status: 429, headers }), options);
    expect(fault).toEqual({ kind: "quota", message: expect.stringContaining("--resume after 2099-01-02 03:04 UTC") });
    expect(mock.requests).toHaveLength(1);
  });

  test("Codex stops at once on a spent quota that a stream reports", async () => {
    const event = { type: "response.failed", response: { error: { code: "insufficient_quota", message: "No more." } } };
    const reply = {
      status: 200,
      headers: { "content-type": "text/event-stream" },
      body: `data: ${JSON.stringify(event)}\n\n`,
    };
    const { fault } = await trial("codex", [reply, reply, reply], { mayFail: true });
    expect(fault).toEqual({ kind: "fatal", message: expect.stringContaining("quota") });
  });

  test("Claude Code's answer to one of its own commands is no result", async () => {
    const { fault } = await trial("claude-code", [], { input: "/usage", mayFail: true });
    expect(fault.kind).toBe("outage");
  });

  test("Codex is shown descriptions only where its command says so", async () => {
    const skills = [skill("ours", "Body.")];
    const plain = await trial("codex", [], { skills });
    const told = await trial("codex", [], { skills, flags: ["--disable", "omit_skill_descriptions"] });
    expect([plain, told].map(({ mock }) => sent(mock).includes("Use for ours requests."))).toEqual([false, true]);
  });
});
