import { expect, test } from "vitest";
import { seatbeltPrefix } from "../../src/workspace/seatbelt.js";
import { folder } from "../support/builders.js";

// This reads the profile's text. It does not show that macOS accepts or enforces it.
test("the macOS profile denies the repository, and keeps paths out of its text", () => {
  const root = folder();
  const at = { root, base: "/t", work: '/t/a "quoted" (name)', skills: "/t/skills", scratch: "/t/scratch" };
  const [, , profile, ...words] = seatbeltPrefix({ ...at, network: false });
  const ruleFor = (path) => {
    const [parameter] = words.find((word) => word.endsWith(`=${path}`)).split("=");
    return profile.split("\n").find((line) => line.includes(`"${parameter}"`));
  };
  expect(ruleFor(root)).toMatch(/^\(deny file-read\* /);
  expect(ruleFor(at.skills)).toMatch(/^\(allow file-read\* \(/);
  expect(ruleFor(at.work)).toMatch(/^\(allow file-read\* file-write\* /);
  expect(profile).not.toMatch(/quoted|network/);
  expect(seatbeltPrefix({ ...at, network: true })[2]).toContain("(allow network-outbound");
});
