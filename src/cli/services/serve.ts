import { randomBytes } from "node:crypto";
import { z } from "zod";
import { isPrivate } from "../../http/access.js";
import { listen } from "../../http/listen.js";
import { parseInput } from "../../ops/perform.js";
import { openProject } from "../../project/project.js";
import { RatchetError } from "../../util/errors.js";
import { printJson } from "../errors.js";
import { declareInput } from "../flags.js";
import { onInterrupt } from "../interrupt.js";
import { lines } from "../layout.js";
import type { Setup } from "../main.js";
import { openProgress } from "../progress.js";

const input = z.object({
  port: z.int().min(0).max(65_535).default(7878).describe("The port; 0 takes any free one"),
  host: z.string().min(1).default("127.0.0.1").describe("The address; on another, every request needs the token"),
  allowHost: z.array(z.string()).default([]).describe("Further names that clients reach the server by"),
});

export const setup: Setup = (command) => {
  const { read, nameOf } = declareInput(command, { input });
  return async ({ directory, json }) => {
    const { port, host, allowHost } = parseInput(input, read(), nameOf);
    const { root } = await openProject(directory);
    const given = takeToken();
    const access = { host, allowHosts: allowHost, token: given ?? randomBytes(24).toString("base64url") };
    const { emit } = await openProgress(false);
    const signal = onInterrupt(emit, "Stopping.");
    const version = command.parent?.version() ?? "";
    const { url, closed } = await listen({ ...access, root, version, emit, signal }, port);

    if (json) printJson({ url, token: given ? null : access.token });
    else {
      const text = lines(
        `Report:   ${url}/`,
        `OpenAPI:  ${url}/openapi.json`,
        `Token:    ${given ? "from RATCHET_TOKEN" : access.token}`,
        isPrivate(access)
          ? "Reading is open to this machine. Spending and deciding need the token."
          : "Every request needs the token; a browser takes it as the password. Traffic is not encrypted.",
      );
      process.stdout.write(`${text}\n`);
    }
    await closed;
    return 0;
  };
};

function takeToken(): string | undefined {
  const token = process.env.RATCHET_TOKEN || undefined;
  // The agents and improvers that runs start must not inherit the right to adopt.
  delete process.env.RATCHET_TOKEN;
  if (token === undefined || /^[!-~]{16,}$/.test(token)) return token;
  throw new RatchetError("input", "RATCHET_TOKEN must be 16 or more ASCII characters, with no space.", {
    fix: "Unset it to have one generated.",
  });
}
