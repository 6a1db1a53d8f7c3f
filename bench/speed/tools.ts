// The same work for each tool: one skill in the system prompt, distinct inputs, one request and one scripted check each.
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { commitAll, folderWith, RATCHET } from "./measure.js";

export interface Workload {
  url: string;
  trials: number;
  concurrency: number;
}

export interface Tool {
  name: string;
  help: string[];
  env?: Record<string, string>;
  prepare(workload: Workload): { cwd: string; args: string[] };
}

const BODY = "Answer in one line that starts with OK.\n".repeat(20);
const SKILL = `---\nname: echo\ndescription: Use for every request.\n---\n\n${BODY}`;
const inputsOf = (trials: number): string[] => Array.from({ length: trials }, (_, index) => `Question ${index}`);
const peer = (name: string): string => resolve(process.env.RATCHET_PEERS ?? ".cache/peers", "node_modules/.bin", name);

const BARE_CLIENT = `
import { Agent, request } from "node:http";
const [url, trials, concurrency] = process.argv.slice(2);
const agent = new Agent({ keepAlive: true });
const ask = (index) => new Promise((resolve, reject) => {
  const messages = [{ role: "system", content: ${JSON.stringify(BODY)} }, { role: "user", content: "Question " + index }];
  request(url + "/chat/completions", { method: "POST", agent }, (response) => {
    let text = "";
    response.on("data", (part) => (text += part)).on("end", () => resolve(JSON.parse(text).choices[0].message.content));
  }).on("error", reject).end(JSON.stringify({ model: "mock", messages }));
});
let next = 0;
await Promise.all(Array.from({ length: Number(concurrency) }, async () => {
  while (next < Number(trials)) if (!(await ask(next++)).includes("OK")) process.exit(1);
}));
`;

const bare: Tool = {
  name: "bare client",
  help: ["-e", ""],
  prepare: ({ url, trials, concurrency }) => ({
    cwd: folderWith({ "client.mjs": BARE_CLIENT }),
    args: ["client.mjs", url, String(trials), String(concurrency)],
  }),
};

const ratchet: Tool = {
  name: "Ratchet",
  help: [RATCHET, "--help"],
  prepare({ url, trials, concurrency }) {
    const cases = inputsOf(trials).map((input, index) => ({
      id: `case-${index}`,
      input,
      expected: [{ contains: "OK" }],
    }));
    const agent = { provider: "openai", model: "mock", baseUrl: url, loading: "inline" };
    const files = {
      "ratchet.yaml": JSON.stringify({ agent, concurrency, repeats: 1, budget: { calls: trials } }),
      "skills/echo/SKILL.md": SKILL,
      "suites/echo/cases.json": JSON.stringify(cases, null, 1),
      "suites/echo/suite.yaml": "builtinTools: []\n",
    };
    return { cwd: commitAll(folderWith(files)), args: [RATCHET, "eval", "--arms", "alone"] };
  },
};

const skillsEval: Tool = {
  name: "agent-skills-eval",
  help: [peer("agent-skills-eval"), "--help"],
  env: { MOCK_KEY: "none" },
  prepare({ url, trials, concurrency }) {
    // Its checks on text need a judge's call, so it gets its only scripted kind.
    const evals = inputsOf(trials).map((prompt, id) => ({
      id: `case-${id}`,
      name: `case-${id}`,
      prompt,
      tool_assertions: [{ type: "tool-not-called", name: "none" }],
    }));
    const cwd = folderWith({
      "skills/echo/SKILL.md": SKILL,
      "skills/echo/evals/evals.json": JSON.stringify({ skill_name: "echo", evals }, null, 1),
    });
    const flags = [
      "--target",
      "mock",
      "--base-url",
      url,
      "--api-key-env",
      "MOCK_KEY",
      "--concurrency",
      String(concurrency),
      "--no-report",
      "--log-format",
      "silent",
    ];
    return { cwd, args: [peer("agent-skills-eval"), "skills", ...flags] };
  },
};

const promptfoo: Tool = {
  name: "promptfoo",
  help: [peer("promptfoo"), "--help"],
  env: { PROMPTFOO_DISABLE_TELEMETRY: "1", PROMPTFOO_DISABLE_UPDATE: "1" },
  prepare({ url, trials, concurrency }) {
    const config = {
      prompts: [
        JSON.stringify([
          { role: "system", content: BODY },
          { role: "user", content: "{{input}}" },
        ]),
      ],
      providers: [{ id: "openai:chat:mock", config: { apiBaseUrl: url, apiKey: "none" } }],
      tests: inputsOf(trials).map((input) => ({ vars: { input }, assert: [{ type: "contains", value: "OK" }] })),
    };
    const cwd = folderWith({ "promptfooconfig.json": JSON.stringify(config, null, 1) });
    const flags = ["--no-cache", "--no-table", "--no-progress-bar", "-j", String(concurrency)];
    return { cwd, args: [peer("promptfoo"), "eval", "-c", join(cwd, "promptfooconfig.json"), ...flags] };
  },
};

/** A peer that is not installed is left out. */
export const TOOLS = [bare, ratchet, ...[skillsEval, promptfoo].filter(({ name }) => existsSync(peer(name)))];
