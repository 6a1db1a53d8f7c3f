import { Hono } from "hono";
import { secureHeaders } from "hono/secure-headers";
import type { Emit } from "../core/events.js";
import { perform } from "../ops/perform.js";
import { reportData } from "../ops/report-data.js";
import { isRecord } from "../parse/document.js";
import { openProject } from "../project/project.js";
import { problemPage, reportPage } from "../report/page.js";
import { messageOf, RatchetError } from "../util/errors.js";
import { type Access, hasToken, isPrivate, whyCrossSite } from "./access.js";
import { ErrorDocument, failure, failureOf } from "./errors.js";
import { needsToken, ROUTES, requireOffered } from "./offered.js";
import { EXIT_CODE_HEADER, openApi } from "./openapi.js";

export interface Service extends Access {
  /** The real path of the folder that holds ratchet.yaml. */
  root: string;
  version: string;
  emit: Emit;
  /** Stops the server and every run. */
  signal: AbortSignal;
}

const MAX_BODY = 2 ** 20;

export function createApp(service: Service): Hono {
  const { root, emit } = service;
  const app = new Hono();
  app.use(secureHeaders({ strictTransportSecurity: false }));
  // A person who opens the page reads a sentence. A program gets JSON.
  app.get("/", async (c, next) => {
    await next();
    if (c.res.ok || !c.req.header("Accept")?.includes("text/html")) return;
    const { error } = ErrorDocument.parse(await c.res.json());
    c.res = new Response(problemPage(error.message), { status: c.res.status });
    c.header("Content-Type", "text/html; charset=UTF-8");
  });
  app.use(async (c, next) => {
    const foreign = whyCrossSite(service, c.req.raw);
    if (foreign) return failure(403, { kind: "refused", message: foreign });
    if (!isPrivate(service) && !hasToken(service, c.req.raw)) return unauthorised(c.req.method);
    await next();
    c.header("Cache-Control", "no-store");
    if (service.signal.aborted) c.header("Connection", "close");
  });

  app.get("/", async (c) => c.html(reportPage(await reportData(await openProject(root)))));
  app.get("/openapi.json", async (c) => c.json(await openApi(service.version, isPrivate(service))));
  for (const route of ROUTES) {
    app.post(route.path, async ({ req }) => {
      if (needsToken(route) && !hasToken(service, req.raw)) return unauthorised(req.method);
      const signal = AbortSignal.any([req.raw.signal, service.signal]);
      const text = await readBody(req.raw);
      if (text === null) return failure(413, { kind: "input", message: "The body is over 1 MB." });
      const input = parseBody(text);
      requireOffered(route, input, root);
      const { operation } = await route.load();
      const { output, exitCode } = await perform(operation, input, { directory: root, emit, signal });
      return Response.json(output, { headers: { [EXIT_CODE_HEADER]: String(exitCode) } });
    });
    app.all(route.path, () => failure(405, { kind: "input", message: "Use POST." }, { Allow: "POST" }));
  }

  app.notFound(() => failure(404, { kind: "input", message: "There is no such route. /openapi.json lists them." }));
  app.onError((error) => {
    if (!(error instanceof RatchetError)) emit({ type: "note", level: "warning", message: error.stack ?? "" });
    return failureOf(error);
  });
  return app;
}

function unauthorised(method: string): Response {
  const message = "This needs the server's token, as `Authorization: Bearer <token>`.";
  const challenge = `${method === "GET" ? "Basic" : "Bearer"} realm="Ratchet"`;
  return failure(401, { kind: "refused", message }, { "WWW-Authenticate": challenge });
}

/** Null when it is too large. Hono's bodyLimit needs the global Request replaced, which the model SDKs also use. */
async function readBody({ body }: Request): Promise<string | null> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body?.values({ preventCancel: true }) ?? []) {
    size += chunk.length;
    if (size > MAX_BODY) return null;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

function parseBody(text: string): Record<string, unknown> {
  let body: unknown;
  try {
    body = JSON.parse(text.trim() || "{}");
  } catch (cause) {
    throw new RatchetError("input", `The body is not JSON: ${messageOf(cause)}.`, { cause });
  }
  if (isRecord(body)) return body;
  throw new RatchetError("input", "The body must be a JSON object.");
}
