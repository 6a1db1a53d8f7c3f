import type { Agent, Workspace } from "../core/agent.js";
import { ok } from "../core/call.js";
import type { Brief, Edit, Example, Improver, Proposal } from "../core/proposal.js";
import { DEFAULT_SETTINGS, type SuiteSettings } from "../core/suite.js";
import type { Files } from "../util/files.js";
import { exampleText } from "./example.js";
import { jobText } from "./job.js";
import { briefText } from "./prompt.js";
import { CUT_OFF, replyInText, replyWith } from "./reply.js";

const SETTINGS: SuiteSettings = { ...DEFAULT_SETTINGS, builtinTools: ["files"] };
/** Characters of one trial's file. */
const TRANSCRIPT_ROOM = 60_000;

const HOW_TO_ANSWER = `Your folder holds a copy of the skill in skill/, any files that it shares in shared/, and longer transcripts in failures/ and passing/. \
Read them if you need to. Edits to the copy are thrown away: only your final message counts. End it with \
{"proposals": [...]} as JSON, with \`file\` relative to skill/, or with {"giveUp": "why"}.`;

/** An agent CLI as the improver. It works in a copy of the visible files. The caller owns the agent, and closes it. */
export function agentImprover(agent: Agent, open: (files: Files) => Workspace): Improver {
  return {
    async propose(brief, call) {
      const workspace = open(visibleFiles(brief));
      try {
        const input = `${jobText(brief, HOW_TO_ANSWER)}\n\n${briefText(brief)}`;
        const result = await agent.run({ input, skills: [], settings: SETTINGS, workspace }, call);
        if (!result.ok) return result;
        const { end, output } = result.value;
        if (end !== "finished") return ok(end === "limit" ? CUT_OFF : { unusable: "The agent refused to answer." });
        const reply = replyInText(output);
        if (!("proposals" in reply)) return ok(reply);
        return ok(
          replyWith(
            reply.proposals.map((proposal) => insideSkill(proposal, brief)),
            "",
          ),
        );
      } finally {
        workspace.remove();
      }
    },
    close: async () => {},
  };
}

/** An agent often names a file as it saw it, under skill/. */
function insideSkill(proposal: Proposal, { skill }: Brief): Proposal {
  const inside = <T extends Edit>(edit: T): T =>
    Object.hasOwn(skill.files, edit.file) ? edit : { ...edit, file: edit.file.replace(/^(?:\.\/)?skill\//, "") };
  return { ...inside(proposal), ...(proposal.edits && { edits: proposal.edits.map(inside) }) };
}

function visibleFiles({ skill, failures, passing, repair }: Brief): Files {
  return Object.fromEntries([
    ...Object.entries(skill.files).map(([path, file]) => [`skill/${path}`, file]),
    ...Object.entries(skill.shared ?? {}).map(([path, file]) => [`shared/${path}`, file]),
    ...transcriptFiles("failures", [...(repair?.broke ?? []), ...failures]),
    ...transcriptFiles("passing", passing),
  ]);
}

function transcriptFiles(folder: string, examples: Example[]) {
  return examples.map((example, index) => {
    const name = `${index + 1}-${example.case.id.replace(/[^\w-]+/g, "-").slice(0, 60)}`;
    return [`${folder}/${name}.md`, { encoding: "utf8", content: exampleText(example, TRANSCRIPT_ROOM) }];
  });
}
