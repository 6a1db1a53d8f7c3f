// Joins the compiled command into a few files. Loading hundreds of modules one by one is half of a short command's time.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { build } from "rolldown";

/** Large packages that few commands load. They stay in node_modules. */
const APART = /^(ink|react|bullmq|ioredis|undici|ajv|hono|chokidar|@hono|@modelcontextprotocol|@octokit)(\/|$)/;

/** Replaces `cli/bin.js` in a compiled folder. The library beside it stays as it was compiled. */
export async function bundle(out) {
  const dir = resolve(out, "cli");
  // A view is imported by its command's name, so each keeps a file of that name.
  const views = readdirSync(join(dir, "views"))
    .filter((file) => file.endsWith(".js"))
    .map((file) => [`bundle/views/${basename(file, ".js")}`, join(dir, "views", file)]);
  // `--help` loads only the first group.
  const groups = [
    { name: "main", test: (id) => id === join(dir, "main.js"), priority: 1 },
    { name: "shared", minShareCount: 12 },
  ];
  const { output } = await build({
    input: { bin: join(dir, "bin.js"), ...Object.fromEntries(views) },
    platform: "node",
    external: APART,
    resolve: { mainFields: ["module", "main"] },
    checks: { ineffectiveDynamicImport: false },
    output: { dir, chunkFileNames: "bundle/[name]-[hash].js", comments: false, codeSplitting: { groups } },
  });
  const packages = output
    .flatMap(({ moduleIds = [] }) => moduleIds)
    .flatMap((id) => /.*node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/.exec(id)?.[0] ?? []);
  writeFileSync(join(dir, "bundle", "LICENSES.txt"), [...new Set(packages)].map(licenceOf).join("\n\n"));
}

function licenceOf(folder) {
  const read = (file) => readFileSync(join(folder, file), "utf8");
  const { name, version, license } = JSON.parse(read("package.json"));
  const texts = readdirSync(folder).filter((file) => /^licen[cs]e/i.test(file));
  return [`${name} ${version} (${license})`, ...texts.map(read)].join("\n\n");
}
