import { z } from "zod";
import type { Case } from "../core/suite.js";
import type { Project } from "../project/project.js";
import { redactor } from "../trial/redact.js";
import { RatchetError } from "../util/errors.js";
import { short } from "../util/hash.js";
import { cutMiddle } from "../util/text.js";
import { buildChecks, newCase, outcomeFor } from "./checks.js";
import { redactSecrets } from "./secrets.js";
import { SuiteChange } from "./suite-change.js";

const texts = (description: string) =>
  z
    .array(z.string().min(1))
    .default([])
    .meta({ description: `${description}; may be repeated`, repeated: true });

export const Failure = z.strictObject({
  skill: z.string().min(1).describe("A skill's name or folder"),
  input: z.string().regex(/\S/, "It must not be empty").describe("What the agent was asked"),
  contains: texts("Text that the answer must hold"),
  notContains: texts("Text that the answer must not hold"),
  regex: texts("A pattern that the answer must match"),
  expect: texts("A criterion in prose, for the judge"),
  bad: z.string().optional().describe("The wrong answer, which the checks must fail"),
  heldout: z.boolean().optional().describe("Keep the case from the improver"),
  shouldNotApply: z.boolean().optional().describe("The skill should stay out of this case"),
});

/** Writes one case by hand. `redacted` says whether a secret was taken out. */
export async function addCase(
  project: Project,
  given: z.infer<typeof Failure>,
): Promise<{ skill: string; item: Case; redacted: boolean }> {
  const skill = project.skill(given.skill);
  const withoutKeys = redactor(project.config);
  let redacted = false;
  const clean = (text: string): string => {
    const rest = redactSecrets(withoutKeys(text));
    redacted ||= rest !== text;
    return rest;
  };
  if ([...given.contains, ...given.notContains, ...given.regex].some((text) => clean(text) !== text)) {
    throw refusal("A check holds what looks like a secret.", "Match its shape with --regex, or leave its value out.");
  }
  const checks = await buildChecks([
    ...given.contains.map((text) => ({ contains: text })),
    ...given.notContains.map((text) => ({ "not-contains": text })),
    ...given.regex.map((regex) => ({ regex })),
    ...given.expect.map((criterion) => ({ judge: clean(criterion) })),
  ]);
  if (checks.length === 0 && !given.shouldNotApply) {
    throw refusal(
      "The case has no check.",
      "Give --contains, --not-contains, --regex, --expect or --should-not-apply.",
    );
  }
  const outcome = given.bad === undefined ? null : await outcomeFor(checks, given.bad);
  if (outcome === "pass") {
    throw refusal("The bad answer passes these checks.", "Add one that it fails, or the case cannot catch it.");
  }
  if (outcome === "error") throw refusal("A regex did not finish on the bad answer.", "Remove its nested repeats.");

  const input = clean(given.input);
  const set = given.heldout ? "heldout" : "regression";
  const note = given.bad?.trim() ? `A wrong answer that was given: ${cutMiddle(clean(given.bad), 2000)}` : undefined;
  const draft = newCase({ id: "", set, input, applies: !given.shouldNotApply, tags: [], checks, note });
  const item = { ...draft, id: `added-${short(draft.hash)}` };
  const twin = (await project.suite(skill))?.cases.find(({ id, hash }) => id === item.id || hash === item.hash);
  if (twin) throw refusal(`This is the case "${twin.id}" (${twin.file}:${twin.line}).`, "Edit it there.");

  const change = new SuiteChange(project.root);
  const file = change.add(skill, set, item.id, [item]);
  await change.apply();
  return { skill: skill.name, item: { ...item, file }, redacted };
}

function refusal(problem: string, fix: string): RatchetError {
  return new RatchetError("input", problem, { fix });
}
