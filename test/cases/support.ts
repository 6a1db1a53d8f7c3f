import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { openProject } from "../../src/project/project.js";

/** The text of every file in the repository, ignored ones too, by path. */
export function filesIn(root) {
  const entries = readdirSync(root, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = entries.map((entry) => join(entry.parentPath, entry.name).slice(root.length + 1));
  return Object.fromEntries(
    paths.filter((path) => !path.startsWith(".git/")).map((path) => [path, readFileSync(join(root, path), "utf8")]),
  );
}

export const ownFiles = (root) => Object.entries(filesIn(root)).filter(([path]) => !path.startsWith(".ratchet/"));

export async function suiteOf(repo, skill = "colours") {
  const project = await openProject(repo.root);
  return project.suite(project.skill(skill));
}

export const jsonl = (...rows) => rows.map((row) => (typeof row === "string" ? row : JSON.stringify(row))).join("\n");

/** Made up, and joined to its prefixes only here, so that no scanner takes this file for a leak. */
export const SECRET = "ZQ7MADEUP4TESTS9xKpLm2Vb8NcRt5Wy3HdF";
export const SHAPES = [
  ...["sk-ant-api03-", "sk-proj-", "ghp_", "github_pat_", "xoxb-", "AIza", "hf_", "sk_live_", "glpat-", "npm_"].map(
    (prefix) => prefix + SECRET,
  ),
  `AKIA${SECRET.slice(0, 16)}`,
  `Authorization: Bearer ${SECRET}`,
  `"authorization": "Basic ${SECRET}=="`,
  `bearer ${SECRET}`,
  `eyJhbGciOiJub25lIn0.eyJzdWIiOiJ4In0.${SECRET}`,
  `-----BEGIN RSA ${"PRIVATE"} KEY-----\n${SECRET}\n-----END RSA PRIVATE KEY-----`,
  `postgres://app:p@${SECRET}@db.example.com/main`,
  `redis://:${SECRET}@cache.example.com`,
  `https://example.com/?access_token=${SECRET}&page=2`,
  `export DB_PASSWORD='two words ${SECRET}'`,
  `AWS_SECRET_ACCESS_KEY = ${SECRET}`,
  `OPENAI_KEY=${SECRET}`,
  `{"apiKey": "${SECRET}"}`,
  `{\\"client_secret\\":\\"${SECRET}\\"}`,
  `password: "${SECRET}`,
  `{"credentials": {"password": "two ${SECRET}"}}`,
  `secret: password: ${SECRET}`,
  `--password ${SECRET}`,
  `curl -u me:${SECRET} example.com`,
  `my password is ${SECRET}`,
];
