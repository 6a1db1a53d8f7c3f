import { createHash } from "node:crypto";
import { open } from "node:fs/promises";
import { text } from "node:stream/consumers";
import { z } from "zod";
import type { Emit } from "../../core/events.js";
import { messageOf, RatchetError } from "../../util/errors.js";
import { jsonOrNothing } from "../../util/json.js";
import { proxiedFetch } from "../proxy.js";

const STALL_MS = 60_000;
const PROGRESS_STEP = 4 * 1024 * 1024;

const HubFile = z.object({
  type: z.string(),
  path: z.string(),
  size: z.number().default(0),
  /** Git's hash of a small file. */
  oid: z.string().optional(),
  /** The SHA-256 of a large one. */
  lfs: z.object({ oid: z.string() }).optional(),
});
export type HubFile = z.infer<typeof HubFile>;

interface Snapshot {
  repo: string;
  revision: string;
}

export async function listFiles({ repo, revision }: Snapshot, signal: AbortSignal): Promise<HubFile[]> {
  const listing = await text(get(`api/models/${repo}/tree/${revision}?recursive=true`, repo, signal));
  const entries = z.array(HubFile).safeParse(jsonOrNothing(listing)).data;
  if (entries) return entries.filter((entry) => entry.type === "file");
  const fix = "Check HF_ENDPOINT and any proxy.";
  throw new RatchetError("incomplete", `The hub's list of files for ${repo} is unreadable.`, { fix });
}

/** Throws unless the bytes have the size and the checksum that the hub listed. */
export async function download(from: Snapshot, file: HubFile, target: string, emit: Emit, signal: AbortSignal) {
  const { repo, revision } = from;
  const hash = file.lfs ? createHash("sha256") : createHash("sha1").update(`blob ${file.size}\0`);
  const path = `${repo}/resolve/${revision}/${file.path.split("/").map(encodeURIComponent).join("/")}`;
  const task = `Downloading ${repo}/${file.path}`;
  let done = 0;
  let reported = 0;
  const handle = await open(target, "wx");
  try {
    for await (const chunk of get(path, repo, signal)) {
      done += chunk.length;
      if (done > file.size) break;
      hash.update(chunk);
      await handle.writeFile(chunk);
      if (done - reported < PROGRESS_STEP && done < file.size) continue;
      reported = done;
      emit({ type: "progress", task, done, total: file.size });
    }
    await handle.sync();
  } finally {
    await handle.close();
  }
  const expected = file.lfs?.oid ?? file.oid;
  if (done !== file.size || (expected && hash.digest("hex") !== expected)) {
    throw new RatchetError("incomplete", `${repo}/${file.path} does not match the hub's checksum, and was discarded.`, {
      fix: "Try again.",
    });
  }
}

async function* get(path: string, repo: string, signal: AbortSignal): AsyncGenerator<Uint8Array> {
  const endpoint = (process.env.HF_ENDPOINT || "https://huggingface.co").replace(/\/+$/, "");
  const stalled = new AbortController();
  const timer = setTimeout(() => stalled.abort(new Error("no data came for a minute")), STALL_MS);
  try {
    const response = await proxiedFetch()(`${endpoint}/${path}`, { signal: AbortSignal.any([signal, stalled.signal]) });
    if (!response.ok || !response.body) {
      await response.body?.cancel();
      throw refusal(repo, response.status);
    }
    for await (const chunk of response.body) {
      timer.refresh();
      yield chunk;
    }
  } catch (cause) {
    if (cause instanceof RatchetError) throw cause;
    const reason = messageOf((cause as Error).cause ?? cause) || messageOf(cause);
    throw new RatchetError("incomplete", `${repo} could not be downloaded (${reason}).`, {
      fix: "Check the network and HF_ENDPOINT, or set `model` to the path of a GGUF file.",
      cause,
    });
  } finally {
    clearTimeout(timer);
  }
}

function refusal(repo: string, status: number): RatchetError {
  const problem = `The hub answered ${status} for ${repo}.`;
  if (![401, 403, 404].includes(status)) return new RatchetError("incomplete", problem, { fix: "Try again later." });
  return new RatchetError("input", problem, {
    fix: "Check the name and any revision. For a private or gated model, download it yourself and set `model` to its path.",
  });
}
