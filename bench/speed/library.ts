// A simulated skill library: rules that a mock model follows to the letter, some of them wrong.
import { commitAll, folderWith } from "./measure.js";

export const CASES = 10;
const DEPLOYMENT = 4;

/** The agent obeys the rule for the topic asked about. The improver mends the wrong rule that it is shown. */
export function simulatedAnswer({ model, system, input }: { model: string; system: string; input: string }): string {
  if (model === "improver") {
    const [find = "", topic] = /For (\w+) say wrong\./.exec(input) ?? [];
    return JSON.stringify({ file: "SKILL.md", find, replace: `For ${topic} say right.`, why: "The rule is wrong." });
  }
  const topic = /about (\w+)/.exec(input)?.[1];
  return `${new RegExp(`For ${topic} say (\\w+)`).exec(system)?.[1] ?? "unsure"} (${Math.random()})`;
}

/** `flawed` skills have a wrong rule that two cases depend on. Skills ship in fours, or all `together`. */
export function library({
  url,
  skills,
  flawed,
  concurrency,
  together = false,
  cases: size = CASES,
  loading = "inline",
}: {
  url: string;
  skills: number;
  flawed: number;
  concurrency: number;
  together?: boolean;
  cases?: number;
  loading?: string;
}): string {
  const names = Array.from({ length: skills }, (_, index) => `skill-${String(index).padStart(4, "0")}`);
  const files: Record<string, string> = { "AGENTS.md": names.map((name) => `- ratchet://skill/${name}\n`).join("") };
  const deployments: Record<string, string[]> = {};
  for (const [index, name] of names.entries()) {
    const topics = Array.from({ length: size / 2 }, (_, topic) => `t${index}x${topic}`);
    const rules = topics.map((topic, at) => `- For ${topic} say ${index < flawed && at === 0 ? "wrong" : "right"}.\n`);
    const cases = topics.flatMap((topic) =>
      ["Tell me", "Write"].map(
        (verb, at) =>
          `  - id: ${topic}-${at}\n    input: ${verb} about ${topic}.\n    expected:\n      - contains: right\n`,
      ),
    );
    files[`skills/${name}/SKILL.md`] =
      `---\nname: ${name}\ndescription: Use for the topics of ${name}.\n---\n\n${rules.join("")}\n${"Keep to the rules above. ".repeat(80)}\n`;
    files[`suites/${name}/cases.yaml`] = `cases:\n${cases.slice(0, -2).join("")}`;
    files[`heldout/${name}/cases.yaml`] = `cases:\n${cases.slice(-2).join("")}`;
    deployments[`group-${Math.floor(index / DEPLOYMENT)}`] = names.slice(index - (index % DEPLOYMENT), index + 1);
  }
  const role = (model: string): object => ({ provider: "openai", model, baseUrl: url });
  const config = {
    agent: { ...role("agent"), loading },
    improver: role("improver"),
    ...(!together && { deployments }),
    concurrency,
    budget: { calls: 1e6 },
  };
  return commitAll(folderWith({ ...files, "ratchet.yaml": JSON.stringify(config, null, 1) }));
}
