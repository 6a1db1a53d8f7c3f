import { existsSync, readdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import { RatchetError } from "../../util/errors.js";
import { hashOf } from "../../util/hash.js";
import { cacheFolder } from "./cache.js";
import { DEFAULT_LOCAL_MODEL, DEFAULT_REVISION } from "./default.js";

/** Where a model comes from. `gguf` is the file that is run, which may not exist yet. */
export type Source = { gguf: string } & (
  | { kind: "file" }
  | { kind: "folder"; folder: string }
  | { kind: "hub"; repo: string; revision: string; file: string | undefined }
);

const HUB_NAME = /^(\w[\w.-]*\/\w[\w.-]*)(?:@(\w[\w.-]*))?(?:\/((?:\w[\w.-]*\/)*\w[\w.+-]*\.gguf))?$/;

/** A path that exists wins over a hub name that is spelt the same. */
export function sourceOf(name: string, root: string): Source {
  const path = name.startsWith("~/") ? join(homedir(), name.slice(2)) : resolve(root, name);
  if (existsSync(path)) return statSync(path).isDirectory() ? folderSource(path) : { kind: "file", gguf: path };

  const [, repo, named, file] = HUB_NAME.exec(name) ?? [];
  if (repo && !repo.endsWith(".gguf")) {
    const revision = named ?? (repo === DEFAULT_LOCAL_MODEL ? DEFAULT_REVISION : "main");
    return { kind: "hub", repo, revision, file, gguf: join(cacheFolder(), "models", file ? name : `${name}.gguf`) };
  }
  const isPath = isAbsolute(name) || /^[.~]|\.gguf$/.test(name);
  throw new RatchetError("input", isPath ? `There is no model at ${path}.` : `"${name}" does not name a model.`, {
    fix: "Set `model` to owner/repo[@revision][/file.gguf], or the path of a GGUF file or a safetensors folder.",
  });
}

function folderSource(folder: string): Source {
  // Changed weights must be converted again, and hashing them on every run would be slow.
  const files = readdirSync(folder)
    .filter((name) => /\.(json|jinja|safetensors)$/.test(name))
    .sort()
    .map((name) => {
      const { size, mtimeMs } = statSync(join(folder, name));
      return [name, size, mtimeMs];
    });
  return { kind: "folder", folder, gguf: join(cacheFolder(), "converted", `${hashOf([folder, files])}.gguf`) };
}
