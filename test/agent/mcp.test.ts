import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { toolServer } from "../../src/agent/cli/tool-server.js";
import { served } from "../../src/agent/tool.js";
import { runBuiltin } from "./support.js";

const SECRET = "made-up-0123456789";
afterEach(() => vi.unstubAllEnvs());

/** A server over HTTP that wants SECRET, and answers with `status` without it. */
async function remote(status = 401) {
  const ping = { description: "", parameters: {}, readOnly: true, run: async () => served("pong") };
  const route = toolServer(new Map([["ping", ping]]), new AbortController().signal, () => {});
  const server = createServer((request, response) => {
    const given = request.headers.authorization;
    return given === `Bearer ${SECRET}` ? route(request, response) : response.writeHead(status).end(`Not ${given}`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  const url = `http://127.0.0.1:${server.address().port}/mcp`;
  return { close, suite: { mcp: [{ name: "far", command: [], url, headers: { Authorization: "Bearer $MY_TOKEN" } }] } };
}

test("a server gets its variables, and its embedded text reaches the model without their values", async () => {
  vi.stubEnv("MY_TOKEN", SECRET);
  const command = ["node", join(import.meta.dirname, "counter-server.mjs")];
  const suite = { mcp: [{ name: "near", command, env: { REGION: "north", TOKEN: "$MY_TOKEN" } }] };
  const { calls } = await runBuiltin([["fetch", {}], "ok"], { suite });
  expect(calls[0].result).toBe(`Region north, key ${SECRET.length} $MY_TOKEN\n[resource memo://b]\n[More](memo://c)`);
});

test("a server at a URL is called with its headers", async () => {
  vi.stubEnv("MY_TOKEN", SECRET);
  const { calls } = await runBuiltin([["ping", {}], "ok"], await remote());
  expect(calls).toMatchObject([{ name: "ping", result: "pong", readOnly: true }]);
});

test("an unset variable, a refused token and a closed port are the suite's faults, and a busy server is an outage", async () => {
  const server = await remote();
  const faultOf = async (options) => (await runBuiltin([], options)).fault;
  const ofSuite = (words) => ({ kind: "fatal", ofSuite: true, message: expect.stringMatching(words) });
  expect(await faultOf(server)).toEqual(ofSuite(/far names \$MY_TOKEN, which is not set/));
  vi.stubEnv("MY_TOKEN", "another-0123456789");
  expect(await faultOf(server)).toEqual(ofSuite(/far did not answer.*Not Bearer \$MY_TOKEN/));
  server.close();
  expect(await faultOf(server)).toEqual(ofSuite(/ECONNRE|UND_ERR/));
  expect((await faultOf(await remote(503))).kind).toBe("outage");
});

test("the model's refused key is not the suite's fault, though the suite has tools", async () => {
  vi.stubEnv("MY_TOKEN", SECRET);
  const fault = { kind: "fatal", message: "401" };
  expect((await runBuiltin([["ping", {}], { fault }], await remote())).fault).toEqual(fault);
});
