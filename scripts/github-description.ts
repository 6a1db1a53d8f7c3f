// Cuts GitHub's OpenAPI description down to the operations that Ratchet calls, for the tests' mock.
//   tsx scripts/github-description.ts <generated/api.github.com.json of the package @octokit/openapi>
import { readFileSync, writeFileSync } from "node:fs";

const CALLED = `repos/get pulls/list pulls/create pulls/get pulls/update pulls/request-reviewers pulls/list-reviews
  issues/get issues/list-comments issues/create-comment issues/update-comment`.split(/\s+/);

const whole = JSON.parse(readFileSync(process.argv[2] ?? "", "utf8"));
const schemas: Record<string, unknown> = {};
const target = (ref: string) => ref.split("/").reduce((part, key) => (key === "#" ? part : part[key]), whole);

/** Without the prose, and with everything but the shared schemas written in place. */
function cut(value: unknown, isProperties = false): unknown {
  if (Array.isArray(value)) return value.map((item) => cut(item));
  if (!value || typeof value !== "object") return value;
  if ("$ref" in value && typeof value.$ref === "string") {
    const name = /schemas\/(.*)/.exec(value.$ref)?.[1];
    if (!name) return cut(target(value.$ref));
    if (!(name in schemas)) {
      schemas[name] = null;
      schemas[name] = cut(target(value.$ref));
    }
    return { $ref: value.$ref };
  }
  const isProse = (key: string) => !isProperties && /^(description|title|examples?|headers|format|x-.*)$/.test(key);
  const kept = Object.entries(value).filter(([key]) => !isProse(key));
  return Object.fromEntries(kept.map(([key, item]) => [key, cut(item, !isProperties && key === "properties")]));
}

const operations = Object.entries<Record<string, Record<string, string>>>(whole.paths).flatMap(([path, methods]) =>
  Object.entries(methods)
    .filter(([, { operationId = "" }]) => CALLED.includes(operationId))
    .map(([method, { operationId, parameters, requestBody, responses }]) =>
      cut({ operationId, method, path, parameters, requestBody, responses }),
    ),
);
const source = `GitHub's REST API description (github/rest-api-description), from @octokit/openapi ${whole.info.version}. Copyright GitHub, MIT licence.`;
writeFileSync("test/fixtures/github.json", `${JSON.stringify({ source, operations, components: { schemas } })}\n`);
