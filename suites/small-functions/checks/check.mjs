// Usage: node check.mjs <module> <function>
// examples.json holds rows of [arguments, result], where a result such as "RangeError" means that the call throws it.
import { deepStrictEqual, throws } from "node:assert";
import { readFileSync } from "node:fs";
import { inspect } from "node:util";

const [file, name] = process.argv.slice(2);
const examples = JSON.parse(readFileSync("examples.json", "utf8"));

// A module that exits while it loads must not pass.
let passed = 0;
process.on("exit", () => {
  process.exitCode = passed === examples.length ? 0 : 1;
});

const subject = (await import(`./${file}`))[name];
if (typeof subject !== "function") console.log(`${file} must export a function named ${name}.`);

for (const [args, wanted] of typeof subject === "function" ? examples : []) {
  const given = structuredClone(args);
  const mustThrow = wanted === "TypeError" || wanted === "RangeError";
  try {
    if (mustThrow) throws(() => subject(...given), { name: wanted });
    else deepStrictEqual(subject(...given), wanted);
    deepStrictEqual(given, args, "It changed its arguments.");
    passed++;
  } catch (error) {
    const call = `${name}(${args.map((arg) => inspect(arg)).join(", ")})`;
    console.log(`${call} must ${mustThrow ? `throw a ${wanted}` : `return ${inspect(wanted)}`}. ${error.message}`);
  }
}
