// GitHub on loopback, over a real bare repository. Its routes come from GitHub's OpenAPI description, and every request
// and answer is checked against that.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { Ajv } from "ajv";
import { expect, onTestFinished, vi } from "vitest";
import { folder } from "./builders.js";
import { at } from "./repo.js";

const { operations, components } = JSON.parse(
  readFileSync(new URL("../fixtures/github.json", import.meta.url), "utf8"),
  // Ajv takes `nullable` only beside a type.
  (_key, value) =>
    value?.nullable && !value.type ? { anyOf: [{ type: "null" }, { ...value, nullable: undefined }] } : value,
);
const ajv = new Ajv({ strict: false, inlineRefs: false, code: { optimize: false } }).addSchema(
  { components, operations },
  "api",
);
const JSON_SCHEMA = "content/application~1json/schema";

/** `given`, with the least that its schema requires besides. */
function filled(schema, given) {
  if (schema.$ref) return filled(components.schemas[schema.$ref.split("/").at(-1)], given);
  if (given === null || (given === undefined && schema.nullable)) return null;
  if (schema.type === "array") return (given ?? []).map((item) => filled(schema.items, item));
  if (schema.type !== "object") return given ?? schema.enum?.[0] ?? { string: "", boolean: false }[schema.type] ?? 0;
  const known = Object.keys(schema.properties).filter((key) => schema.required?.includes(key) || key in (given ?? {}));
  return Object.fromEntries(known.map((key) => [key, filled(schema.properties[key], given?.[key])]));
}

/**
 * Makes `repo` a clone of acme/skills, whose main branch takes no push. `refuse` maps an operation to `[status, message]`.
 * `calls` lists the operations that were asked for.
 */
export async function mockGitHub(repo) {
  const bare = at(folder());
  bare.git("init", "-q", "--bare", "-b", "main");
  repo.git("remote", "add", "origin", bare.root);
  repo.git("push", "-qu", "origin", "main");
  bare.git("config", "receive.hideRefs", "refs/heads/main");

  const hub = { bare, pulls: [], comments: [], reviews: [], calls: [], refuse: {} };
  const faults = [];
  let clock = 0;
  const now = () => new Date(++clock * 1000).toISOString();
  const on = (items, number) => items.filter((item) => item.number === Number(number));
  const pull = (number) => hub.pulls[number - 1];
  hub.comment = (number, login, body) =>
    hub.comments[
      hub.comments.push({ id: hub.comments.length + 1, number, user: { login }, body, created_at: now() }) - 1
    ];
  hub.review = (number, login, state, body, author_association = "MEMBER") =>
    hub.reviews.push({ number, user: { login }, state, body, author_association, submitted_at: now() });
  hub.close = (number, login, type = "User") =>
    Object.assign(pull(number), { state: "closed", closed_by: { login, type } });

  /** Another clone, as a nightly job or a colleague has. */
  hub.clone = () => {
    const clone = at(folder());
    clone.git("clone", "-q", bare.root, ".");
    clone.signIn();
    return clone;
  };
  /** Moves main, as only GitHub itself can. */
  hub.onMain = (work) => {
    const clone = hub.clone();
    work(clone);
    bare.git("fetch", "-q", clone.root, "HEAD:main");
    return clone.git("rev-parse", "HEAD");
  };
  hub.merge = (number, login, method = "squash") => {
    const head = `origin/${pull(number).head.ref}`;
    const merge_commit_sha = hub.onMain(({ git }) => {
      if (method === "rebase") return git("cherry-pick", `main..${head}`);
      git("merge", "--no-commit", method === "squash" ? "--squash" : "--no-ff", head);
      git("commit", "-m", pull(number).title);
    });
    bare.git("branch", "-D", pull(number).head.ref);
    return Object.assign(hub.close(number, login), { merged: true, merged_by: { login }, merge_commit_sha });
  };

  const answers = {
    "repos/get": () => ({ default_branch: "main" }),
    "pulls/list": ({ state, head }) =>
      hub.pulls.filter((each) => each.state === state && `acme:${each.head.ref}` === head),
    "pulls/get": ({ pull_number }) => pull(pull_number),
    "issues/get": ({ issue_number }) => pull(issue_number),
    "pulls/update": ({ pull_number }, fields) => Object.assign(pull(pull_number), fields),
    "pulls/create": (_asked, { head, base, ...fields }) => {
      expect(bare.git("diff", "--name-only", `${base}...${head}`)).not.toBe("");
      expect(answers["pulls/list"]({ state: "open", head: `acme:${head}` })).toEqual([]);
      const number = hub.pulls.length + 1;
      const html_url = `https://github.example/acme/skills/pull/${number}`;
      hub.pulls.push({ ...fields, number, html_url, state: "open", head: { ref: head }, asked: [] });
      return pull(number);
    },
    "pulls/request-reviewers": ({ pull_number }, asked) => {
      pull(pull_number).asked.push(asked);
      return pull(pull_number);
    },
    "pulls/list-reviews": ({ pull_number }) => on(hub.reviews, pull_number),
    "issues/list-comments": ({ issue_number }) => on(hub.comments, issue_number),
    "issues/create-comment": ({ issue_number }, { body }) => hub.comment(Number(issue_number), "github-actions", body),
    "issues/update-comment": ({ comment_id }, fields) => Object.assign(hub.comments[comment_id - 1], fields),
  };

  function answer(request, body) {
    const url = new URL(request.url, "http://127.0.0.1");
    const matchOf = ({ path }) => new RegExp(`^${path.replace(/\{(\w+)\}/g, "(?<$1>[^/]+)")}$`).exec(url.pathname);
    const index = operations.findIndex((each) => each.method === request.method.toLowerCase() && matchOf(each));
    const { operationId, parameters, requestBody, responses } = operations[index];
    const asked = { ...matchOf(operations[index]).groups, ...Object.fromEntries(url.searchParams) };
    const check = (place, value) => {
      const validate = ajv.getSchema(`api#/operations/${index}/${place}/${JSON_SCHEMA}`);
      expect(validate(value) ? null : validate.errors, `${operationId} ${place}`).toBeNull();
    };
    hub.calls.push(operationId);
    expect(parameters.map(({ name }) => name)).toEqual(expect.arrayContaining(Object.keys(asked)));
    expect([asked.owner, asked.repo]).toEqual(["acme", "skills"]);
    if (requestBody) {
      check("requestBody", body);
      const fields = Object.keys(requestBody.content["application/json"].schema.properties);
      expect(fields).toEqual(expect.arrayContaining(Object.keys(body)));
    }
    const refusal =
      request.headers.authorization === "token secret" ? hub.refuse[operationId] : [401, "Bad credentials"];
    if (refusal) return [refusal[0], { message: refusal[1] }];

    const status = Number(Object.keys(responses)[0]);
    const value = filled(responses[status].content["application/json"].schema, answers[operationId](asked, body));
    check(`responses/${status}`, value);
    if (!Array.isArray(value)) return [status, value];
    const { page = 1, per_page: size = 30 } = asked;
    url.searchParams.set("page", Number(page) + 1);
    const link = `<http://${request.headers.host}${url.pathname}${url.search}>; rel="next"`;
    return [status, value.slice((page - 1) * size, page * size), value.length > page * size && { link }];
  }

  const server = createServer(async (request, response) => {
    try {
      const [status, value, headers] = answer(request, JSON.parse((await text(request)) || "null"));
      response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(value));
    } catch (error) {
      faults.push(error);
      response.writeHead(500).end(error.message);
    }
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  vi.stubEnv("GITHUB_API_URL", `http://127.0.0.1:${server.address().port}`);
  vi.stubEnv("GITHUB_REPOSITORY", "acme/skills");
  vi.stubEnv("GITHUB_TOKEN", "secret");
  onTestFinished(() => {
    vi.unstubAllEnvs();
    server.close().closeAllConnections();
    expect(faults).toEqual([]);
  });
  return hub;
}
