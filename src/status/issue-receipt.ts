import { changesBetween, patchOf } from "../candidate/changes.js";
import type { Counts } from "../core/evidence.js";
import type { Skill } from "../core/skill.js";
import type { Suite } from "../core/suite.js";
import { heldoutScreen } from "../improver/heldout.js";
import type { Project } from "../project/project.js";
import { skillAt } from "../project/snapshot.js";
import { declaredTools } from "../standing/page.js";
import { isPassing, RECEIPT_FORMAT, type Receipt } from "../standing/receipt.js";
import { decidingRun } from "../standing/tested.js";
import type { Explained } from "../standing/types.js";
import { hashFile } from "../util/files.js";
import { commitOf, git, literal } from "../util/git.js";
import { hashOf } from "../util/hash.js";
import { plural } from "../util/text.js";
import { gather } from "./gather.js";
import { cellsWithSkill, type SuiteRun } from "./runs.js";

/** Commits that change only a skill's eval files keep its version, so the last one may lie some way back. */
const COMMITS_SEARCHED = 50;

export function fileHashes({ files }: Skill): Record<string, string> {
  return Object.fromEntries(Object.entries(files).map(([path, file]) => [path, hashFile(file)]));
}

/** It is made of counts, hashes and the skill's own text, so that nothing of a held-out case can reach it. */
export async function issueReceipt(project: Project, skill: Skill): Promise<Receipt> {
  const suite = await project.suite(skill);
  const gathered = await gather(project);
  const standing = gathered.skills.find(({ path }) => path === skill.path) as Explained;
  const runs = gathered.runs.get(skill.path) ?? [];
  const passed = standing.evidence.tested.filter(({ state }) => isPassing(state));
  const run = passed.some(({ kind }) => kind === "suite") ? decidingRun(runs) : undefined;
  const measurements = runs.flatMap(({ source }) =>
    source.type === "measurement" && source.bindings.skill === skill.version ? [source] : [],
  );
  const seen = new Set(measurements.flatMap((source) => project.ledger.open(source).detail.tools));

  const claims = {
    type: "receipt" as const,
    format: RECEIPT_FORMAT,
    skill: skill.name,
    version: skill.version,
    files: fileHashes(skill),
    provenance: standing.provenance,
    changes: await changesOf(project, skill, suite),
    tools: { declared: declaredTools(skill), seen: measurements.length > 0 ? [...seen].sort() : null },
    product: run?.source.bindings.product ?? null,
    tested: standing.tested,
    suites: run ? [suiteClaim(project, run, standing)] : [],
    tests: passed.flatMap(({ kind, path, run: own }) => (kind === "file" && own ? [{ file: path, ...own }] : [])),
  };
  const content = {
    ...claims,
    limits: limitsOf(claims, standing, suite),
    reproduce: suite?.cases.length ? reproduction(project, skill, run) : null,
  };
  return { ...content, hash: hashOf(content) };
}

function suiteClaim(
  project: Project,
  { source, record, at, commit }: SuiteRun,
  { cases }: Explained,
): Receipt["suites"][number] {
  const cells = cellsWithSkill(project, source);
  const total = (key: keyof Counts): number => cells.reduce((sum, cell) => sum + cell[key], 0);
  const { suite, model, answered, neighbours } = source.bindings;
  return {
    record,
    at,
    commit,
    hash: suite,
    cases,
    trials: { passed: total("passed"), failed: total("failed"), errors: total("errors"), ungraded: total("ungraded") },
    provider: project.config.agent?.provider ?? null,
    model,
    answered,
    sandbox: source.sandbox,
    deployedWith: Object.keys(neighbours),
  };
}

async function changesOf(project: Project, skill: Skill, suite: Suite | null): Promise<Receipt["changes"]> {
  const { root } = project;
  if (skill.path.startsWith("../") || !(await commitOf(root, "HEAD"))) return null;
  const commits = await git(root, [
    "rev-list",
    "--first-parent",
    `--max-count=${COMMITS_SEARCHED}`,
    "HEAD",
    "--",
    literal(skill.path),
  ]);
  for (const commit of commits.split("\n").filter(Boolean)) {
    const earlier = await skillAt(project, commit, skill.path);
    if (!earlier?.valid || earlier.version === skill.version) continue;
    const changes = changesBetween(earlier.files, skill.files);
    const patch = await patchOf(".", changes);
    // The rest of the patch is in the folder that the installer already has.
    const removed = patch.match(/^-(?!-- (a\/|\/dev\/null)).*/gm)?.join("\n") ?? "";
    return {
      since: earlier.version,
      files: changes.map(({ path, before, after }) => ({
        path,
        change: !before ? "added" : after ? "changed" : "removed",
      })),
      patch: suite && heldoutScreen(suite.cases).quotes(removed) ? null : patch,
    };
  }
  return null;
}

function limitsOf(
  { suites: [claim], tests, tools, product }: Pick<Receipt, "suites" | "tests" | "tools" | "product">,
  { evidence, findings }: Explained,
  suite: Suite | null,
): string[] {
  const unmet = evidence.tested.filter(({ state }) => !isPassing(state));
  const has = (code: string): boolean => findings.some((finding) => finding.code === code);
  const ofSuite = claim && [
    `It speaks of ${plural(claim.cases.regression + claim.cases.heldout, "case")}, on ${claim.model ?? "one agent"}, and of no other input or model.`,
    claim.trials.failed > 0 &&
      `${plural(claim.trials.failed, "trial")} failed. A case fails only when most of its trials do.`,
    claim.trials.ungraded > 0 &&
      `${plural(claim.trials.ungraded, "trial")} went ungraded, and neither passed nor failed.`,
    claim.cases.heldout === 0 && "There are no held-out cases, so its author could see every case.",
    has("heldout-worn") && "Its held-out cases have been consulted so often that they say less about new ones.",
    suite?.cases.every(({ applies }) => applies) && "No case tests that the skill stays out of other requests.",
    `It was not tested beside ${claim.deployedWith.length > 0 ? "skills other than those listed" : "any other skill"}.`,
    product && `It was tested against ${product.name} ${product.version} only.`,
    claim.sandbox === "none" && "The trials ran with no sandbox.",
  ];
  return [
    evidence.tested.length === 0 && "Nothing tests this skill.",
    ...unmet.map(
      ({ kind, path, state }) => `${kind === "suite" ? "Its suite" : path} is ${state}, so no pass is claimed for it.`,
    ),
    ...(ofSuite ?? []),
    tests.length > 0 && "Test files ran outside Ratchet, so their models and sandbox are unknown.",
    has("grader-talk") && "The skill tells a grader what to accept.",
    tools.seen
      ? "The tools seen are those that the agent called on these cases. It may call others."
      : "No `ratchet eval` of this version has recorded which tools the agent calls.",
    "Passing tests do not show that a skill is safe. Read it before you install it.",
  ].filter((limit) => typeof limit === "string");
}

function reproduction({ config }: Project, skill: Skill, run: SuiteRun | undefined): string {
  const quoted = (word: string): string => (/^[\w./:@+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  const model = run?.source.bindings.model;
  const agent = [...(config.agent ? ["--provider", config.agent.provider] : []), ...(model ? ["--model", model] : [])];
  const command = ["ratchet", "eval", skill.name, ...agent].map(quoted).join(" ");
  return run?.commit && run.sameTree ? `git checkout ${run.commit} && ${command}` : command;
}
