import { createRequire } from "node:module";
import { MessageChannel, receiveMessageOnPort, Worker } from "node:worker_threads";
import { type Answer, type Report, readMessage, ToWorker } from "./messages.js";
import { type Address, channelOf } from "./redis.js";

/** The whole process stands still meanwhile, so it waits less long than it would between calls. */
const WAIT_MS = 5000;

const THREAD = `
const { workerData: { library, options, channel, port, flag } } = require("node:worker_threads");
const { Redis } = require(library);
const open = () => new Redis({ ...options, maxRetriesPerRequest: null, retryStrategy: () => 250 }).on("error", () => {});
const [redis, listener] = [open(), open()];
const listening = listener.subscribe(channel);
listener.on("message", (_channel, text) => {
  port.postMessage(text);
  Atomics.store(flag, 0, 1);
  Atomics.notify(flag, 0);
});
port.on("message", ({ to, text }) => listening.then(() => redis.publish(to, text)).catch(() => {}));
`;

export interface BlockingLine {
  /** Gives the coordinator's answer to a report's newest claim, or null if none comes. */
  ask(run: string, report: Report): Answer | null;
  close(): Promise<void>;
}

/**
 * A meter's `claim` answers at once. Where its caller has not awaited `prepare`, as an agent CLI's relay does not,
 * this thread asks the coordinator while the main one waits. It is started on first use.
 */
export function blockingLine(address: Address, worker: string): BlockingLine {
  const replyTo = `${worker}-blocking`;
  const flag = new Int32Array(new SharedArrayBuffer(4));
  const { port1: ours, port2: port } = new MessageChannel();
  let thread: Worker | undefined;

  function start(): Worker {
    const library = createRequire(import.meta.url).resolve("ioredis");
    const workerData = { library, options: address.options, channel: channelOf(address, replyTo), port, flag };
    // Its failure shows as a claim with no answer.
    return new Worker(THREAD, { eval: true, execArgv: [], workerData, transferList: [port] }).on("error", () => {});
  }

  function answerTo({ holder, wanted }: Report): Answer | null {
    for (let got = receiveMessageOnPort(ours); got; got = receiveMessageOnPort(ours)) {
      const answer = readMessage(ToWorker, got.message);
      if (answer?.type !== "answer" || answer.holder !== holder) continue;
      if (answer.over || answer.refusal || answer.granted >= wanted) return answer;
    }
    return null;
  }

  return {
    ask(run, report) {
      thread ??= start();
      const request = { to: channelOf(address, run), text: JSON.stringify({ ...report, replyTo }) };
      for (const end = performance.now() + WAIT_MS; performance.now() < end; ) {
        Atomics.store(flag, 0, 0);
        ours.postMessage(request);
        Atomics.wait(flag, 0, 0, 500);
        const answer = answerTo(report);
        if (answer) return answer;
      }
      return null;
    },
    async close() {
      ours.close();
      await thread?.terminate();
    },
  };
}
