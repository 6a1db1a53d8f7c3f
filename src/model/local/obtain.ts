import { join } from "node:path";
import type { Emit } from "../../core/events.js";
import { RatchetError } from "../../util/errors.js";
import { listed } from "../../util/text.js";
import { cached } from "./cache.js";
import { DESCRIPTION_FILES, describeModel } from "./checkpoint.js";
import { convert } from "./convert.js";
import { download, type HubFile, listFiles } from "./hub.js";
import { isWeightsFile } from "./safetensors.js";
import type { Source } from "./source.js";

/** In order of preference, where a repository offers several. */
const QUANTISATIONS = [/q4_k_m\.gguf$/i, /q8_0\.gguf$/i];
const SPLIT = /-\d{5}-of-\d{5}\.gguf$/;

/** Gives the path of the source's GGUF file, downloading and converting what the cache lacks. */
export function obtain(source: Source, emit: Emit, signal: AbortSignal): Promise<string> {
  return cached(source.gguf, async (scratch) => {
    const made = join(scratch, "model.gguf");
    if (source.kind === "folder") await convert(source.folder, made, emit, signal);
    if (source.kind !== "hub") return made;

    const files = await listFiles(source, signal);
    const gguf = chooseGguf(source.repo, files, source.file);
    if (gguf) {
      await download(source, gguf, made, emit, signal);
      return made;
    }
    const fetchAll = async (wanted: (path: string) => boolean) => {
      for (const file of files.filter(({ path }) => wanted(path))) {
        await download(source, file, join(scratch, file.path), emit, signal);
      }
    };
    await fetchAll((path) => DESCRIPTION_FILES.includes(path));
    // Refuses a model that cannot be converted before its weights are fetched.
    describeModel(scratch);
    await fetchAll(isWeightsFile);
    await convert(scratch, made, emit, signal);
    return made;
  });
}

/** Null means that the repository's safetensors are to be converted. */
function chooseGguf(repo: string, files: HubFile[], named: string | undefined): HubFile | null {
  const whole = files.filter(({ path }) => path.endsWith(".gguf") && !SPLIT.test(path));
  const preferred = QUANTISATIONS.flatMap((pattern) => whole.filter(({ path }) => pattern.test(path)));
  const chosen = named ? whole.find(({ path }) => path === named) : whole.length === 1 ? whole[0] : preferred[0];
  if (chosen) return chosen;
  if (!named && files.some(({ path }) => isWeightsFile(path))) return null;

  const problem = named ? `${repo} has no single-file model named ${named}.` : `${repo} has no obvious model to run.`;
  const fix = whole.length
    ? `Set \`model\` to one of ${listed(whole.map(({ path }) => `${repo}/${path}`))}.`
    : "Name a repository that holds a whole GGUF file or safetensors.";
  throw new RatchetError("input", problem, { fix });
}
