// A program written against a release keeps working. Never make a release's file again: add one for the next.
import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { folder } from "./support/builders.js";
import { missingFrom, surface } from "./support/surface.js";

const RELEASES = "test/fixtures/released/surface";

test.each(readdirSync(RELEASES))("nothing is missing of the surface in %s", async (file) => {
  const released = JSON.parse(readFileSync(`${RELEASES}/${file}`, "utf8"));
  expect(missingFrom(await surface(folder()), released)).toEqual([]);
});

test("a lost flag or command is found, and an addition is allowed", () => {
  const released = { "command eval": ["--arms", "--resume"], "command gc": [] };
  expect(missingFrom({ "command eval": ["--arms", "--new"], "command new": [] }, released)).toEqual([
    "command eval: --resume",
    "command gc",
  ]);
});
