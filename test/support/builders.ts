import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

/** A fresh folder that holds these files. It is removed when the test file ends. */
export function folder(files = {}) {
  const root = mkdtempSync(join(tmpdir(), "folder-"));
  write(root, files);
  return root;
}

export function write(root, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
}

export const skillText = (name, body, description = `Use for ${name} requests.`) =>
  `---\nname: ${name}\ndescription: ${description}\n---\n\n${body}\n`;

export const makeCase = (fields = {}) => ({
  id: "one",
  set: "regression",
  input: "Hello.",
  files: {},
  checkFiles: {},
  tags: [],
  applies: true,
  checks: [],
  hash: "0",
  file: "suites/example/cases.yaml",
  line: 1,
  ...fields,
});

/** A call context that counts, and refuses calls past `limit`. */
export function makeCall({ limit = Number.POSITIVE_INFINITY, signal = new AbortController().signal } = {}) {
  const meter = {
    calls: 0,
    charges: [],
    claim() {
      if (meter.calls >= limit) return { kind: "budget", message: "The call budget is spent." };
      meter.calls++;
      return null;
    },
    charge(charge) {
      meter.charges.push(charge);
    },
  };
  return { signal, meter };
}
