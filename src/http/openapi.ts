import { z } from "zod";
import { Estimate } from "../run/estimate.js";
import { ErrorDocument } from "./errors.js";
import { inputOf, needsToken, ROUTES, type Route } from "./offered.js";

export const EXIT_CODE_HEADER = "Ratchet-Exit-Code";

const FAILURES = {
  400: "Bad input, config or files",
  401: "The token is missing or wrong",
  403: "A foreign Host or Origin",
  409: "A refused decision",
  413: "The body is too large",
  500: "An unexpected fault",
  503: "The work could not be done now: budget, outage or another run",
};

/** `isPrivate`: reading needs no token. */
export async function openApi(version: string, isPrivate: boolean): Promise<object> {
  const paths = ROUTES.map(async (route) => [route.path, { post: await describe(route, isPrivate) }]);
  return {
    openapi: "3.1.0",
    info: { title: "Ratchet", version },
    paths: Object.fromEntries(await Promise.all(paths)),
    components: {
      schemas: { Error: schemaOf(ErrorDocument, "output") },
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
    },
  };
}

async function describe(route: Route, isPrivate: boolean): Promise<object> {
  const { operation } = await route.load();
  const input = schemaOf(inputOf(route, operation), "input");
  const output = operation.estimate ? z.union([operation.output, Estimate]) : operation.output;
  const json = (schema: object): object => ({ "application/json": { schema } });
  const failures = Object.entries(FAILURES).map(([status, description]) => [
    status,
    { description, content: json({ $ref: "#/components/schemas/Error" }) },
  ]);
  return {
    operationId: route.name.replace(/ (\w)/, (_match, letter: string) => letter.toUpperCase()),
    summary: route.summary,
    tags: [route.effect],
    security: isPrivate && !needsToken(route) ? [] : [{ token: [] }],
    requestBody: { required: Boolean(input.required?.length), content: json(input) },
    responses: {
      200: {
        description: "What the command prints with --json",
        headers: {
          [EXIT_CODE_HEADER]: {
            description: "0: done and good. 1: a failing verdict. 3: incomplete.",
            schema: { type: "integer", enum: [0, 1, 3] },
          },
        },
        content: json(schemaOf(output, "output")),
      },
      ...Object.fromEntries(failures),
    },
  };
}

function schemaOf(schema: z.ZodType, io: "input" | "output"): z.core.JSONSchema.BaseSchema {
  const { $schema: _dialect, ...rest } = z.toJSONSchema(schema, {
    io,
    unrepresentable: "any",
    // Later releases add fields to answers, and a generated client must not refuse them.
    override: ({ jsonSchema }) => {
      if (io === "output" && jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
    },
  });
  return rest;
}
