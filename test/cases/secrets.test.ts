import fc from "fast-check";
import { expect, test } from "vitest";
import { redactSecrets } from "../../src/cases/secrets.js";
import { SECRET, SHAPES } from "./support.js";

test.each(SHAPES)("a secret is taken out of %s", (text) => {
  const clean = redactSecrets(`Before ${text}\nafter`);
  expect(clean).not.toContain(SECRET.slice(0, 12));
  expect(clean).toMatch(/^Before [\s\S]*\[redacted\][\s\S]*after$/);
});

test("a private key with no end is taken out to the end", () => {
  expect(redactSecrets(`See -----BEGIN ${"PRIVATE"} KEY-----\n${SECRET}`)).toBe("See [redacted]");
});

test.each([
  "Reset the password for the task-management-dashboard-service.",
  "The bearer of bad news; use bearer authentication.",
  "max_tokens: 300, API_KEY=$API_KEY, token = process.env.TOKEN",
  "https://example.com:8080/a@b and commit 4c1eae4f23870ffd71fd1c775bdbfc6ef1143130",
  "if (password == other) bypass = true",
  "Pass: 12, Fail: 3, primary_key=id",
])("ordinary text is kept: %s", (text) => {
  expect(redactSecrets(text)).toBe(text);
});

test("a secret is found among any other text, and redacting twice changes nothing", () => {
  const around = fc.array(fc.constantFrom("word", "token:", "=", "{", "}", "\n", "日本", "://", "Bearer"), {
    maxLength: 6,
  });
  fc.assert(
    fc.property(around, fc.constantFrom(...SHAPES), around, (before, shape, after) => {
      const clean = redactSecrets([...before, "then", shape, ...after].join(" "));
      expect(clean).not.toContain(SECRET.slice(0, 12));
      expect(redactSecrets(clean)).toBe(clean);
    }),
    { seed: 7, numRuns: 500 },
  );
});
