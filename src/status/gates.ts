import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { CONFIG_FILE } from "../core/config.js";
import { namesIn } from "../core/reach.js";
import type { Project } from "../project/project.js";
import { type Checkout, type Gate, gateOf, unknownRoute } from "../standing/ci/gate.js";
import { githubGates } from "../standing/ci/github.js";
import { GITLAB_FILE, gitlabGates } from "../standing/ci/gitlab.js";
import { isInside } from "../util/files.js";
import { textAt } from "./tree.js";

const WORKFLOWS = ".github/workflows";
const OTHER_CI = [
  ".buildkite",
  ".circleci",
  ".cirrus.yml",
  ".drone.yml",
  ".forgejo/workflows",
  ".gitea/workflows",
  ".teamcity",
  ".travis.yml",
  ".woodpecker",
  ".woodpecker.yml",
  "Jenkinsfile",
  "azure-pipelines.yml",
  "bitbucket-pipelines.yml",
  "cloudbuild.yaml",
];

/** The CI jobs that run `ratchet verify`, and those that could. */
export function findGates({ root, top }: Project): Gate[] {
  const texts = new Map<string, string | null>();
  const checkout: Checkout = {
    read(path) {
      if (!texts.has(path))
        texts.set(path, isInside(top, path) && existsSync(join(top, path)) ? textAt(top, path) : null);
      return texts.get(path) ?? null;
    },
    isProject(start) {
      let folder = resolve(top, start);
      while (folder !== top && isInside(top, folder) && !existsSync(join(folder, CONFIG_FILE)))
        folder = dirname(folder);
      return folder === root;
    },
  };
  const present = (path: string): boolean => existsSync(join(top, path));
  return [
    ...namesIn(join(top, WORKFLOWS))
      .filter((name) => /\.ya?ml$/.test(name))
      .flatMap((name) => githubGates(checkout, `${WORKFLOWS}/${name}`)),
    ...(present(GITLAB_FILE) ? gitlabGates(checkout) : []),
    ...OTHER_CI.filter(present).map((file) =>
      gateOf(file, null, unknownRoute("Only GitHub Actions and GitLab CI are read.")),
    ),
  ];
}
