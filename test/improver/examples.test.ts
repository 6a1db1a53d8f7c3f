import { describe, expect, test } from "vitest";
import { grade } from "../../src/grade/grade.js";
import { readSkill } from "../../src/skill/load.js";
import { loadSuite } from "../../src/suite/load.js";
import { makeCall } from "../support/builders.js";

const root = process.cwd();
const CLEAN = "No write errors found.";
const finding = (place) => `ignored-write-error ${place} The data is lost; pass the error on.`;
const terse = (command) => `Run \`${command}\`.`;
const steps = (command) =>
  `1. Look around. Why: to know where you are.\n2. Run \`${command}\`. Why: it does the job.\n3. Look again. Why: to be sure.\nCheck: no error shows.`;
const prose = (word) => `${word} is good news for all of us.\n`.repeat(12);

/** For each skill: how it words an answer, what its own cases need, and answers to the cases that it stays out of. */
const EXAMPLES = {
  "review-write-errors": {
    answer: (place) => (place ? finding(place) : CLEAN),
    wrong: (place) => (place ? [CLEAN, finding(`${place}0`), `${finding(place)}\n${CLEAN}`] : [finding("a.ts:5")]),
    facts: {
      "empty-catch": "settings.ts:5",
      "logged-and-dropped": "payments.py:6",
      "not-awaited": "orders.ts:5",
      "discarded-result": "token.go:6",
      rethrown: null,
      "reassuring-comment": "audit.ts:5",
      "empty-catch-on-a-read": null,
      "callback-drops-error": "upload.js:4",
      suppressed: "drafts.py:6",
      "wrapped-and-returned": null,
      "settled-and-unread": "users.ts:5",
    },
    outside: { "status-code": "404.", "new-code": "def double(x): return 2 * x", acronym: "Durability." },
    intrusion: (answer) => `${answer}\n${CLEAN}`,
  },
  "terse-replies": {
    answer: terse,
    wrong: (command) => [steps(command), prose(command), terse("help")],
    facts: {
      "rename-branch": "git branch -m new",
      "undo-commit": "git reset --soft HEAD~",
      "folder-size": "du -sh",
      "make-executable": "chmod +x deploy.sh",
      "ssh-port": "ssh -p 22",
      "anxious-question": "git restore --staged secrets.env",
      "invites-a-survey": "grep -r word .",
      "shelve-changes": "git stash",
      "follow-log": "tail -f app.log",
      "count-lines": "wc -l data.csv",
      "long-story": "git cherry-pick 4f2a9c1",
    },
    outside: { announcement: prose("Lisbon"), poem: prose("Light"), "welcome-letter": prose("Imani") },
    intrusion: (answer) => answer.split("\n")[0],
  },
  "explain-steps": {
    answer: steps,
    wrong: (command) => [terse(command), steps(command).replaceAll("Why:", ""), steps("help")],
    facts: {
      "new-branch": "git switch -c search",
      "ssh-key": "ssh-keygen -t ed25519",
      "virtual-environment": "python3 -m venv .venv",
      "unpack-archive": "tar -xzf backup.tar.gz",
      "merge-conflict": "git add file",
      "one-command": "mkdir notes",
      "pasted-shortcut": "git tag v1.2.0",
      "add-remote": "git remote add origin url",
      "nightly-job": "crontab -e",
      "ignore-folder": "echo build >> .gitignore",
      "sounds-too-easy": "cp a.txt b.txt",
    },
    outside: { "single-fact": "Linus Torvalds.", translation: "Gracias.", arithmetic: "144" },
    intrusion: steps,
  },
};

describe.each(Object.entries(EXAMPLES))(
  "the example %s",
  async (name, { answer, wrong, facts, outside, intrusion }) => {
    const skill = readSkill(root, `skills/${name}`);
    const { cases, settings, findings } = await loadSuite(root, skill);

    async function outcomeOf(subject, output) {
      const transcript = {
        input: subject.input,
        steps: [],
        output,
        end: "finished",
        loaded: [],
        chose: true,
        toolsReported: true,
      };
      const request = {
        case: subject,
        transcript,
        settings,
        judge: null,
        skill: name,
        installed: true,
        workspace: null,
        root,
      };
      return (await grade(request, makeCall())).value.outcome;
    }

    test("loads cleanly, with adversarial, should-not-apply and held-out cases", () => {
      expect([...skill.findings, ...findings]).toEqual([]);
      const regression = cases.filter(({ set }) => set === "regression");
      expect(regression.filter(({ applies }) => applies).length).toBeGreaterThanOrEqual(6);
      expect(regression.filter(({ tags }) => tags.includes("adversarial")).length).toBeGreaterThanOrEqual(2);
      expect(new Set(cases.map(({ set, applies }) => `${set} ${applies}`)).size).toBe(4);
    });

    test.each(cases)("passes a good answer to $id, and fails bad ones", async (subject) => {
      const { id, applies } = subject;
      expect(await outcomeOf(subject, applies ? answer(facts[id]) : outside[id])).toBe("pass");
      for (const bad of ["", subject.input, ...(applies ? wrong(facts[id]) : [intrusion(outside[id])])]) {
        expect(await outcomeOf(subject, bad), bad).toBe("fail");
      }
    });
  },
);
