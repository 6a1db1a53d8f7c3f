import { posix } from "node:path";
import { parseXml, XmlElement, XmlError } from "@rgrove/parse-xml";
import { RatchetError } from "../util/errors.js";

export interface TestCase {
  outcome: "passed" | "failed" | "skipped";
  name: string;
  /** What the report says of where the test lives, the most exact first: paths, classes, modules or packages. */
  places: string[];
}

export function parseJunit(text: string, file: string): TestCase[] {
  const fix = "Give the JUnit XML report of a finished test run.";
  let root: XmlElement | null;
  try {
    // Runners copy terminal colours into their reports, which XML forbids.
    const plain = text.replace(/[^\P{Cc}\t\n\r]|&#(x1b|27|x?0+);/giu, "");
    root = parseXml(plain.trimStart(), { ignoreUndefinedEntities: true }).root;
  } catch (error) {
    if (error instanceof RangeError) throw new RatchetError("input", "The XML is nested too deeply.", { file, fix });
    if (!(error instanceof XmlError)) throw error;
    const reason = error.message.replace(/ \(line [\s\S]*/, "");
    throw new RatchetError("input", `This is not valid XML: ${reason}.`, { file, line: error.line, fix });
  }
  if (!root || !/^testsuites?$/.test(root.name)) {
    throw new RatchetError("input", "This is not a JUnit report: it has no <testsuite>.", { file, fix });
  }
  return casesIn(root, [], []);
}

/**
 * The test files that a case may belong to, by the first of its places that fits any. Go's reports name only the
 * package, so there the file is the one that defines the test.
 */
export function fileFinder(files: string[], read: (file: string) => string): (test: TestCase) => string[] {
  const known = new Map<string, string[]>();
  const at = (place: string): string[] => {
    const found = known.get(place) ?? filesAt(place, files);
    known.set(place, found);
    return found;
  };
  const goFiles = files.filter((file) => file.endsWith("_test.go"));
  return ({ name, places }) => {
    const placed = places.map(at).find((found) => found.length > 0);
    if (placed) return placed;
    const defining = goFiles.filter((file) => read(file).includes(`\nfunc ${name.split("/")[0]}(`));
    const inPackage = defining.filter((file) => places.some((place) => endsWith(place, posix.dirname(file))));
    return inPackage.length > 0 ? inPackage : defining.filter((file) => !file.includes("/"));
  };
}

function casesIn(element: XmlElement, paths: string[], names: string[]): TestCase[] {
  const { file, filepath, classname, name = "", status = "" } = element.attributes;
  const children = element.children.filter((child) => child instanceof XmlElement);
  const has = (tag: RegExp): boolean => children.some((child) => tag.test(child.name));
  const written = [file, filepath, ...paths].filter((path) => typeof path === "string");
  // A suite fails by itself when its file cannot be loaded.
  const own = element.name === "testcase" || has(/^(failure|error)$/);
  const skipped = has(/^skipped$/) || /^(skipped|notrun|disabled|ignored)$/i.test(status);
  const outcome =
    has(/^(failure|error)$/) || /^(failed|error)$/i.test(status) ? "failed" : skipped ? "skipped" : "passed";
  const pathLike = [...names, name].filter((title) => /[./]/.test(title));
  const places = (written.length > 0 ? written : [classname ?? "", ...pathLike]).filter(Boolean);
  const inner = children.filter((child) => /^test(suites?|case)$/.test(child.name));
  return [
    ...(own ? [{ outcome, name, places } as const] : []),
    ...inner.flatMap((child) => casesIn(child, written, [name, ...names])),
  ];
}

function filesAt(written: string, files: string[]): string[] {
  const path = posix.normalize(written.replaceAll("\\", "/").replace(/^file:\/\//, ""));
  if (files.includes(path)) return [path];
  // The report may come from another machine, or from a runner that was started in a subfolder.
  const longest = files.filter((file) => endsWith(path, file)).sort((a, b) => b.length - a.length)[0];
  if (longest && /^(\/|\w:|\.\.\/)/.test(path)) return [longest];
  const below = files.filter((file) => endsWith(file, path));
  if (below.length > 0 || /[\s/]/.test(path)) return below;

  // A dotted module or class, perhaps followed by the classes inside it.
  const parts = path.split(/[.$]|::/);
  for (let length = parts.length; length > 0; length--) {
    const module = parts.slice(0, length).join("/");
    const found = files.filter((file) => endsWith(file.replace(/\.\w+$/, ""), module));
    if (found.length > 0 || !/^[A-Z]/.test(parts[length - 1] ?? "")) return found;
  }
  return [];
}

function endsWith(path: string, tail: string): boolean {
  return path === tail || path.endsWith(`/${tail}`);
}
