// Drives Chromium over the DevTools protocol, through a pair of pipes.
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { existsSync, mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";

export const CHROMIUM = ["chromium", "chromium-browser", "google-chrome"]
  .flatMap((name) => (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name)))
  .find((path) => existsSync(path));

const FLAGS = [
  "--headless",
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--remote-debugging-pipe",
  "--host-resolver-rules=MAP * ~NOTFOUND",
  ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
];

export async function openBrowser() {
  const profile = mkdtempSync(join(tmpdir(), "chromium-"));
  const child = spawn(CHROMIUM, [...FLAGS, `--user-data-dir=${profile}`], {
    stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"],
  });
  const closed = once(child, "close");
  const messages = new EventEmitter();
  let pending = "";
  child.stdio[4].setEncoding("utf8").on("data", (chunk) => {
    const texts = (pending + chunk).split("\0");
    pending = texts.pop();
    for (const message of texts.map((text) => JSON.parse(text))) {
      messages.emit(message.method ?? `answer ${message.id}`, message);
    }
  });

  let id = 0;
  let sessionId: string | undefined;
  async function send(method, params = {}) {
    child.stdio[3].write(`${JSON.stringify({ id: ++id, sessionId, method, params })}\0`);
    const [{ result, error }] = await once(messages, `answer ${id}`);
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  }
  const { targetId } = await send("Target.createTarget", { url: "about:blank" });
  ({ sessionId } = await send("Target.attachToTarget", { targetId, flatten: true }));
  for (const domain of ["Page", "Network", "Log"]) await send(`${domain}.enable`);

  const seen = { requests: [], complaints: [] };
  messages.on("Network.requestWillBeSent", ({ params }) => seen.requests.push(params.request.url));
  messages.on("Log.entryAdded", ({ params }) => seen.complaints.push(params.entry.text));

  /** Calls a function in the page, and gives its value. */
  async function inPage(work, ...args) {
    const expression = `(${work})(...${JSON.stringify(args)})`;
    const answer = await send("Runtime.evaluate", { expression, returnByValue: true, awaitPromise: true });
    if (answer.exceptionDetails) throw new Error(answer.result.description);
    return answer.result.value;
  }
  return {
    send,
    seen,
    inPage,
    async open(url) {
      Object.assign(seen, { requests: [], complaints: [] });
      await Promise.all([once(messages, "Page.loadEventFired"), send("Page.navigate", { url })]);
    },
    async close() {
      child.stdio[3].end();
      await closed;
    },
  };
}
