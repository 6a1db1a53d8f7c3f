import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { referencePage } from "../scripts/reference.js";
import { listCommands } from "../src/cli/main.js";
import { Config } from "../src/core/config.js";

test("the reference is current (npm run schemas), and names every command and setting", async () => {
  const page = readFileSync("docs/reference/commands.md", "utf8");
  expect(page).toBe(await referencePage());
  for (const { name } of listCommands()) expect(page).toContain(`- **\`${name}`);
  for (const key of Object.keys(Config.shape)) expect(page).toContain(`\n- \`${key}\``);
});
