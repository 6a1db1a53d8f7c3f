import { createServer } from "node:http";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { unreadVariables } from "../../src/model/open.js";
import { proxiedFetch } from "../../src/model/proxy.js";
import { mockModel } from "../support/mock-model.js";
import { ROLES, start } from "./hosted.js";

const SECRET = "secret-0123456789";

afterEach(() => vi.unstubAllEnvs());

describe("headers", () => {
  test.each(Object.keys(ROLES))("are sent with their variables filled in, and never shown (%s)", async (api) => {
    vi.stubEnv("GATE", SECRET);
    const headers = { "Anthropic-Workspace-Id": "wrkspc_01", Authorization: "Token $GATE" };
    const echo = ({ headers }) => ({ status: 400, body: { error: { message: `Bad: ${headers.authorization}` } } });
    const { ask, requests } = await start(api, echo, { headers });
    expect((await ask()).fault.message).toContain("Bad: Token [key]");
    expect(requests[0].headers).toMatchObject({
      "anthropic-workspace-id": "wrkspc_01",
      authorization: `Token ${SECRET}`,
    });
  });

  test.each([
    ["$UNSET", "names $UNSET, which is not set"],
    ["a\nb", "holds a line break"],
  ])("%j is refused before any call", async (value, message) => {
    await expect(start("chat", ["ok"], { headers: { "x-a": value } })).rejects.toThrow(message);
  });

  test.each(["authorization", "x-api-key"])("a server that wants the key in %s alone gets it so", async (name) => {
    vi.stubEnv("MY_KEY", SECRET);
    const carried = ({ headers }) => Object.keys(headers).filter((each) => headers[each].includes(SECRET));
    const answer = (request) => (carried(request).join() === name ? "ok" : { status: 401 });
    const { ask, requests } = await start("anthropic", answer, { apiKeyEnv: "MY_KEY" });
    for (const _ of [1, 2]) expect((await ask()).ok).toBe(true);
    expect(requests.map(carried)).toEqual([...(name === "x-api-key" ? [["authorization"]] : []), [name], [name]]);
  });
});

describe("a proxy", () => {
  /** It answers for any host itself, so no name is looked up. */
  async function httpProxy() {
    const proxy = await mockModel(() => "by proxy", { other: (incoming, response) => response.end(incoming.url) });
    onTestFinished(proxy.close);
    vi.stubEnv("HTTP_PROXY", proxy.origin);
    return proxy;
  }

  test.each(Object.keys(ROLES))("in HTTP_PROXY carries the call (%s)", async (api) => {
    const proxy = await httpProxy();
    const { ask } = await start(api, ["direct"], { baseUrl: "http://model.invalid/v1" });
    expect((await ask()).value.message.text).toBe("by proxy");
    expect(proxy.requests[0].headers.host).toBe("model.invalid");
  });

  test("carries downloads and batches too", async () => {
    await httpProxy();
    expect(await (await proxiedFetch()("http://hub.invalid/file")).text()).toBe("http://hub.invalid/file");
  });

  test("in HTTPS_PROXY is asked for a tunnel, with its password and without the key", async () => {
    const asked = [];
    const proxy = createServer().on("connect", ({ url, headers }, socket) => {
      asked.push({ url, headers });
      socket.end("HTTP/1.1 407 Proxy Authentication Required\r\n\r\n");
    });
    await new Promise((resolve) => proxy.listen(0, "127.0.0.1", resolve));
    onTestFinished(() => proxy.close());
    vi.stubEnv("HTTPS_PROXY", `http://me:hunter2@127.0.0.1:${proxy.address().port}`);
    vi.stubEnv("MY_KEY", SECRET);
    const { ask } = await start("chat", ["direct"], { baseUrl: "https://model.invalid/v1", apiKeyEnv: "MY_KEY" });
    const { fault } = await ask();
    expect(fault).toEqual({ kind: "fatal", message: expect.stringMatching(/HTTPS_PROXY.*407/) });
    expect(asked).toMatchObject([
      { url: "model.invalid:443", headers: { "proxy-authorization": `Basic ${btoa("me:hunter2")}` } },
    ]);
    expect(JSON.stringify([asked, fault])).not.toMatch(/secret|hunter2/);
  });

  test("is passed by for this machine, and for the hosts in NO_PROXY", async () => {
    await httpProxy();
    const { ask, mock } = await start("chat", ["direct"]);
    expect((await ask()).value.message.text).toBe("direct");

    // The same server, under a name that is not known as this machine's.
    const baseUrl = mock.url.replace("127.0.0.1", "[::ffff:7f00:1]");
    const answer = async () => (await (await start("chat", [], { baseUrl })).ask()).value.message.text;
    expect(await answer()).toBe("by proxy");
    vi.stubEnv("NO_PROXY", "example.com, [::ffff:7f00:1]");
    expect(await answer()).toBe("direct");
  });

  test("may be written as curl takes it, with no scheme", async () => {
    vi.stubEnv("HTTP_PROXY", (await httpProxy()).origin.replace("http://", ""));
    const { ask } = await start("chat", ["direct"], { baseUrl: "http://model.invalid/v1" });
    expect((await ask()).value.message.text).toBe("by proxy");
  });

  test("that is no address is named, and not shown", async () => {
    vi.stubEnv("HTTPS_PROXY", "http://me:hunter2@");
    await expect(start("chat", ["ok"])).rejects.toThrow(/^HTTPS_PROXY is not the URL of a proxy\.(?!.*hunter2)/);
  });
});

test("a vendor's variable that is not read is named, unless it changes nothing", () => {
  vi.stubEnv("ANTHROPIC_BASE_URL", "https://gateway.invalid");
  for (const provider of ["anthropic", "claude-code"]) {
    expect(unreadVariables({ provider })).toMatch(/ANTHROPIC_BASE_URL: calls go to api.anthropic.com.*`baseUrl`/);
  }
  expect(unreadVariables({ provider: "anthropic", baseUrl: "https://gateway.invalid" })).toBeNull();
  expect(unreadVariables({ provider: "openai" })).toBeNull();
  vi.stubEnv("ANTHROPIC_BASE_URL", "https://api.anthropic.com/");
  expect(unreadVariables({ provider: "anthropic" })).toBeNull();
});
