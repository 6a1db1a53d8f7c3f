// Runs the demo on the real local model. Keeps its replies for `demo --replay`, and its evidence as the example.
// Run it after any change to the prompts, the gate or the demo's files.
import { cpSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { RatchetEvent } from "../src/core/events.js";
import { openModel } from "../src/model/open.js";
import { sweepDemo } from "../src/ops/demo.js";
import { digestMarkdown } from "../src/ops/digest.js";
import { openProject } from "../src/project/project.js";
import { demoRepository, RECORDING_FILE } from "../src/setup/demo.js";
import { keyOf, type Recording } from "../src/setup/recording.js";
import type { ModelOpener } from "../src/trial/roles.js";
import { CANDIDATES, LEDGER, packageRoot } from "../src/util/layout.js";

/** Opens real models, and adds what they say to the recording. */
function recordingInto(recording: Recording): ModelOpener {
  return async (role, context) => {
    const model = await openModel(role, context);
    return {
      ...model,
      async complete(request, call) {
        const reply = await model.complete(request, call);
        if (reply.ok) {
          const { message, stop, usage } = reply.value;
          const key = keyOf(role, request);
          recording.model = reply.value.model;
          recording.replies[key] = [...(recording.replies[key] ?? []), { text: message.text, stop, usage }];
        }
        return reply;
      },
    };
  };
}

const directory = await demoRepository();
const recording: Recording = { model: "", replies: {} };
const emit = (event: RatchetEvent): void => {
  if (event.type === "proposal" || event.type === "verdict") console.error(event);
};
const started = Date.now();
const context = { directory, emit, signal: new AbortController().signal };
const digest = await sweepDemo(await openProject(directory), context, recordingInto(recording));
console.log(
  `${digestMarkdown(digest, (text) => text)}\n${recording.model}, ${Math.round((Date.now() - started) / 1000)} s`,
);

if (digest.skills.some(({ outcome }) => outcome === "queued")) {
  writeFileSync(join(packageRoot(), RECORDING_FILE), `${JSON.stringify(recording).replaceAll('],"', '],\n"')}\n`);
  for (const folder of [LEDGER, CANDIDATES]) {
    rmSync(join(packageRoot(), folder), { recursive: true, force: true });
    cpSync(join(directory, folder), join(packageRoot(), folder), { recursive: true });
  }
} else {
  console.error("Nothing was queued, so the shipped recording stays as it is.");
  process.exitCode = 1;
}
