import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { Ajv2020 } from "ajv/dist/2020.js";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { createApp } from "../../src/http/app.js";
import { listen } from "../../src/http/listen.js";
import { ROUTES } from "../../src/http/offered.js";
import { CATALOGUE } from "../../src/ops/catalogue.js";
import { connect } from "../mcp/client.js";
import { folder } from "../support/builders.js";
import { start } from "../support/repo.js";
import { SHAPES, saying } from "../support/studies.js";
import { COLOURS, caseOf, obey, world } from "../support/world.js";

const TOKEN = "a-token-for-these-tests";
const BEARER = { authorization: `Bearer ${TOKEN}` };

function serviceOf(root, more = {}) {
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  const access = { host: "127.0.0.1", allowHosts: [], token: TOKEN };
  return { ...access, root, version: "0.0.0", emit() {}, signal: stop.signal, ...more };
}

function poster(url, headers = BEARER) {
  return async (path, body = {}, options = {}) => {
    const text = typeof body === "string" ? body : JSON.stringify(body);
    const response = await fetch(`${url}/v1/${path}`, { method: "POST", headers, body: text, ...options });
    return { status: response.status, exit: response.headers.get("ratchet-exit-code"), json: await response.json() };
  };
}

async function serving(repo, more = {}) {
  const { url } = await listen(serviceOf(repo.root, more), 0);
  return { url, post: poster(url) };
}

/** `checked` posts, and holds the request and its answer to the OpenAPI document. */
async function documented(repo) {
  const { url, post } = await serving(repo);
  const { paths, components } = await (await fetch(`${url}/openapi.json`)).json();
  expect(Object.keys(paths)).toEqual(ROUTES.map(({ path }) => path));
  const ajv = new Ajv2020({ strict: false, validateFormats: false });
  async function checked(path, body, status = 200) {
    const answer = await post(path, body);
    expect(answer.status, JSON.stringify(answer.json)).toBe(status);
    const { requestBody, responses } = paths[`/v1/${path}`].post;
    const schemaOf = ({ content }) => ({ ...content["application/json"].schema, components });
    expect(ajv.validate(schemaOf(requestBody), body)).toBe(true);
    expect(ajv.validate(schemaOf(responses[status]), answer.json), ajv.errorsText()).toBe(true);
    expect(ajv.validate(schemaOf(responses[status]), {})).toBe(false);
    return answer;
  }
  return { url, checked };
}

/** Starts the real command, and gives what it printed on starting. */
async function command(repo, env = {}) {
  const server = start(["-C", repo.root, "serve", "--port", "0", "--json"], { env });
  onTestFinished(() => server.child.kill("SIGKILL"));
  return { ...server, ...(await vi.waitFor(() => JSON.parse(server.output.stdout), { timeout: 20_000 })) };
}

describe("the routes", () => {
  const LEFT_OUT = {
    demo: "works outside the repository",
    init: "writes the config and workflows",
    prepare: "writes the config and case files for a person to commit",
    doctor: "speaks of the server's machine",
    report: "writes any path; the page is at /",
    import: "reads any path",
    harvest: "reads any path",
    record: "reads any path",
    docs: "writes pages for a person to commit",
    gc: "deletes branches and files of the server's clone",
    "ledger repair": "follows a person's work in git",
    publish: "pushes with the server's own token",
    "heldout split": "rewrites case files for a person to commit",
    "heldout rotate": "rewrites case files for a person to commit",
    "receipt verify": "reads any path",
    transcript: "reads answers that were never committed",
  };

  it("cover every operation that is not knowingly left out", () => {
    const decided = [...ROUTES.map(({ name }) => name), ...Object.keys(LEFT_OUT)];
    expect(decided.sort()).toEqual(Object.keys(CATALOGUE).sort());
  });

  it("keep their names", () => {
    const promised = `eval improve sweep propose queue show adopt reject rollback log ledger/verify check retest calibrate
      ablate conflicts canary regrade judge cases/draft cases/add cases/list cases/accept cases/discard status explain verify receipt`;
    expect(ROUTES.map(({ path }) => path)).toEqual(
      expect.arrayContaining(promised.split(/\s+/).map((name) => `/v1/${name}`)),
    );
  });

  it("offer only fields that their operations have, and every required one", async () => {
    for (const { name, fields, load } of ROUTES) {
      const { shape } = (await load()).operation.input;
      const required = Object.keys(shape).filter((key) => !shape[key].safeParse(undefined).success);
      expect(Object.keys(shape), name).toEqual(expect.arrayContaining(fields));
      expect(fields, name).toEqual(expect.arrayContaining(required));
    }
  });

  it("run the loop, and answer as the OpenAPI document says", async () => {
    const repo = await world();
    const { url, checked } = await documented(repo);
    expect((await checked("eval", { dryRun: true })).json.dryRun).toBe(true);
    expect((await checked("eval", { repeats: 1 })).exit).toBe("1");
    const [{ id }] = (await checked("improve", { skill: "colours" })).json.candidates;
    expect(await (await fetch(url)).text()).toContain(`ratchet adopt ${id}`);
    await checked("show", { id, transcripts: true });
    expect((await checked("adopt", { id, reason: "Right." })).exit).toBe("0");
    expect(repo.read("skills/colours/SKILL.md")).toContain("For sky say blue.");
    expect(await (await fetch(url)).text()).toContain(`adopted ${id} (colours`);
    expect((await checked("adopt", { id, reason: "Again." }, 409)).json.error.kind).toBe("refused");
    expect((await checked("eval", { maxCalls: 1 }, 503)).json.error.kind).toBe("incomplete");
    for (const path of ["log", "status", "ledger/verify"]) await checked(path, {});
  });

  it("sweep, investigate and add cases", async () => {
    const cases = [caseOf("ball", "ball", "round", { tags: ["canary"] })];
    const repo = await world({ files: { ...COLOURS, ...SHAPES, "suites/shapes/cases.json": JSON.stringify(cases) } });
    const { checked } = await documented(repo);
    const ask = async (path, body = {}) => (await checked(path, body)).json;
    const skill = "shapes";
    const [{ id }] = (await ask("sweep")).skills.flatMap(({ candidates }) => candidates);
    expect((await ask("retest", { id, dryRun: true })).trials).toEqual({ least: 0, most: 0 });
    expect(await ask("retest", { id })).toMatchObject({ state: "queued", spent: { trials: 0 } });
    expect((await ask("calibrate", { skill })).runs).toEqual([1, 1]);
    expect((await ask("ablate", { skill })).instructions[0].neededBy).toEqual(["ball"]);
    expect((await ask("conflicts")).deployments).toMatchObject([{ conflicts: [], complete: true }]);
    expect((await ask("canary")).skills).toMatchObject([{ verdict: "held" }]);
    expect((await ask("regrade")).skills).toMatchObject([{ name: skill, changed: [] }]);
    await ask("judge", { skill, case: "ball", pass: true, reason: "Fine." });
    expect((await ask("explain", { skill })).skills[0].judgments).toHaveLength(1);
    expect((await ask("receipt", { skill })).suites).toHaveLength(1);

    repo.write(saying({ ball: "flat" }, skill));
    expect(await checked("check", { base: "main" })).toMatchObject({ exit: "1", json: { passed: false } });
    const { file } = await ask("cases/add", { skill, input: "Tell me about die.", contains: ["square"] });
    expect(repo.read(file)).toContain("square");
    expect((await ask("cases/draft", { skill, dryRun: true })).calls.least).toBeGreaterThan(0);
    expect(await ask("cases/list")).toEqual({ drafts: [] });
    for (const path of ["cases/accept", "cases/discard"]) await checked(path, { ids: ["none"] }, 400);
  });

  it("explain a bad request", async () => {
    const { url, post } = await serving(await world());
    const refusal = async (...args) => {
      const { status, json } = await post(...args);
      return `${status} ${json.error.message}`;
    };
    expect(await refusal("queue", "{")).toMatch(/^400 The body is not JSON/);
    expect(await refusal("queue", "[]")).toMatch(/^400 The body must be a JSON object/);
    expect(await refusal("show", {})).toBe("400 id: It is required.");
    expect(await refusal("init")).toMatch(/^404 /);
    expect(await refusal("queue", " ".repeat(2 ** 20 + 1))).toMatch(/^413 /);
    expect((await fetch(`${url}/v1/adopt`)).status).toBe(405);
  });

  it("take a body of no stated length, and none at all", async () => {
    const { url } = await serving(await world());
    const status = (pieces) =>
      new Promise((resolve) => {
        const sent = request(`${url}/v1/queue`, { method: "POST" }, (response) =>
          resolve(response.resume().statusCode),
        );
        if (pieces.length === 0) for (const name of ["content-length", "transfer-encoding"]) sent.removeHeader(name);
        for (const piece of pieces) sent.write(piece);
        sent.end();
      });
    expect(await status([])).toBe(200);
    expect(await status(['{"all":', "true}"])).toBe(200);
    expect(await status(['{"all":', "1}"])).toBe(400);
  });

  it("read and write no path outside the repository", async () => {
    const repo = await world();
    const outside = folder({ "SKILL.md": COLOURS["skills/colours/SKILL.md"] });
    symlinkSync(outside, join(repo.root, "linked"));
    const { post } = await serving(repo);
    for (const from of [outside, "..", "../absent", "linked", "linked/SKILL.md"]) {
      expect((await post("propose", { skill: "colours", from })).json.error.message).toContain(
        "stay in the repository",
      );
    }
    const file = join(outside, "written");
    expect((await post("receipt", { skill: "colours", out: file })).status).toBe(400);
    expect((await post("sweep", { markdown: file })).status).toBe(400);
    expect((await post("check", { base: "HEAD", junit: file })).status).toBe(400);
    expect((await post("eval", { queue: "elsewhere" })).json.error.message).toContain('takes no "queue"');
    expect(existsSync(file)).toBe(false);
    for (const from of ["HEAD", "skills/colours"]) {
      expect((await post("propose", { skill: "colours", from })).json.reasons).toEqual(["It changes nothing."]);
    }
  });
});

describe("access", () => {
  const basic = { authorization: `Basic ${btoa(`anyone:${TOKEN}`)}` };

  it("needs the token for all that spends, writes or decides", async () => {
    const repo = await world();
    const { url } = await serving(repo);
    const wrong = [{}, { authorization: "Bearer " }, { authorization: `Bearer ${TOKEN}x` }, basic];
    for (const headers of wrong) {
      for (const { path } of ROUTES.filter(({ effect, name }) => effect !== "read" || name === "cases list")) {
        expect((await fetch(url + path, { method: "POST", headers })).status, path).toBe(401);
      }
    }
    expect((await poster(url, {})("queue")).status).toBe(200);
    expect(repo.mock.requests).toEqual([]);
  });

  it("refuses another Host or Origin, token or not", async () => {
    const { url } = await serving(await world());
    const { port } = new URL(url);
    const status = (headers) =>
      new Promise((resolve) => {
        const options = { method: "POST", headers: { ...BEARER, ...headers } };
        request(`${url}/v1/queue`, options, (response) => resolve(response.resume().statusCode)).end();
      });
    for (const host of ["rebound.example", `localhost.example:${port}`, "127.0.0.2"]) {
      expect(await status({ host, origin: `http://${host}` })).toBe(403);
    }
    for (const origin of ["https://site.example", "null", "http://127.0.0.1:1"]) {
      expect(await status({ origin })).toBe(403);
    }
    expect(await status({ host: `localhost:${port}`, origin: `http://localhost:${port}` })).toBe(200);
  });

  it.each([
    [{ host: "127.0.0.2" }, "127.0.0.2"],
    [{ host: "0.0.0.0" }, "127.0.0.3"],
    [{ allowHosts: ["Skills.example"] }, "skills.example"],
  ])("needs the token for everything with %j", async (access, name) => {
    const app = createApp(serviceOf((await world()).root, access));
    const status = async (path, init = {}) => (await app.request(`http://${name}:7878${path}`, init)).status;
    for (const path of ["/", "/openapi.json", "/absent"]) expect(await status(path)).toBe(401);
    expect(await status("/v1/queue", { method: "POST" })).toBe(401);
    expect(await status("/v1/queue", { method: "POST", headers: BEARER })).toBe(200);
    expect(await status("/", { headers: basic })).toBe(200);
    const page = await app.request(`http://${name}:7878/`, { headers: { accept: "text/html" } });
    expect([page.status, page.headers.get("www-authenticate")]).toEqual([401, 'Basic realm="Ratchet"']);
    expect(page.headers.get("content-type")).toContain("text/html");
    expect(await page.text()).toContain('<p class="text">This needs the server');
    expect(await status("/", { headers: { ...BEARER, host: "rebound.example" } })).toBe(403);
  });
});

describe("the server", () => {
  it("stops the run of a client that leaves, and can resume it", async () => {
    const repo = await world({ config: { concurrency: 1, repeats: 1 } });
    repo.answer = (asked) => (repo.trials().length === 3 ? { hang: true } : obey(asked));
    const { post } = await serving(repo);
    const leave = new AbortController();
    const running = post("eval", {}, { signal: leave.signal }).catch(() => "left");
    await vi.waitFor(() => expect(repo.trials()).toHaveLength(3), { timeout: 20_000 });
    leave.abort();
    expect(await running).toBe("left");
    await vi.waitFor(() => expect(readdirSync(join(repo.root, ".ratchet/locks"))).toEqual([]), { timeout: 20_000 });
    expect(repo.trials()).toHaveLength(3);
    expect((await post("eval", { resume: true })).json.spent.trials).toBe(10);
    expect(repo.trials()).toHaveLength(11);
  });

  it("keeps its token from the agent, and seals a run when it is stopped", async () => {
    const agent = { provider: "command", command: ["node", "agent.mjs"], model: undefined, baseUrl: undefined };
    const script = 'console.log(process.env.RATCHET_TOKEN ? "seen" : "blue");';
    const repo = await world({ files: { ...COLOURS, "agent.mjs": script }, agent });
    const server = await command(repo, { RATCHET_TOKEN: TOKEN });
    const post = poster(server.url);
    expect((await post("eval", { cases: ["sky"], arms: ["alone"], repeats: 1 })).exit).toBe("0");

    repo.write({ "ratchet.yaml": JSON.stringify({ ...repo.settings, agent: repo.settings.improver }) });
    repo.proposals = () => ({ hang: true });
    const running = post("eval");
    await vi.waitFor(() => expect(repo.mock.requests).not.toEqual([]), { timeout: 20_000 });
    server.child.kill("SIGTERM");
    expect(await running).toMatchObject({ exit: "3", json: { stopped: "interrupted" } });
    const { code, stdout, stderr } = await server.done;
    expect(code).toBe(0);
    expect(stdout + stderr).not.toContain(TOKEN);
  });

  it("says when its port is taken", async () => {
    const repo = await world();
    const { url } = await serving(repo);
    await expect(listen(serviceOf(repo.root), Number(new URL(url).port))).rejects.toThrow("the port is in use");
  });
});

it("gives the same answers on the command line, in the library, over HTTP and over MCP", async () => {
  const repo = await world({ config: { repeats: 2 } });
  const [{ id }] = (await repo.api.improve({ skill: "colours" })).candidates;
  const [{ url, token }, mcp] = await Promise.all([command(repo), connect(repo.root, { command: true })]);
  const post = poster(url, { authorization: `Bearer ${token}` });
  const timeless = (value) => JSON.parse(JSON.stringify(value, (key, item) => (key === "ms" ? undefined : item)));

  const cases = ["sky", "grass", "snow"];
  const questions = [
    ["queue", {}, []],
    ["status", {}, []],
    ["show", { id }, [id]],
    ["eval", { cases }, ["--cases", cases.join()]],
  ];
  for (const [name, input, args] of questions) {
    const cli = await repo.run(name, ...args);
    const expected = timeless(cli.json);
    const http = await post(name, input);
    expect(timeless(http.json), name).toEqual(expected);
    expect(http.exit).toBe(String(cli.code));
    expect(timeless(await repo.api[name](input)), name).toEqual(expected);
    // An agent is told less, and all of it is what the owner is told.
    const { feedback: _feedback, transcripts: _transcripts, cells, ...told } = timeless(await mcp.call(name, input));
    expect(told).not.toEqual({});
    expect(expected, name).toMatchObject(told);
    if (cells) expect(expected.evidence.cells.filter(({ set }) => set === "regression")).toMatchObject(cells);
  }

  const failure = (await repo.run("show", "nothing")).json;
  expect(failure.error.kind).toBe("input");
  expect((await post("show", { id: "nothing" })).json).toEqual(failure);
  expect(await mcp.call("show", { id: "nothing" })).toEqual(failure);
  await expect(repo.api.show({ id: "nothing" })).rejects.toThrow(failure.error.message);
});
