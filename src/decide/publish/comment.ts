import type { Emit } from "../../core/events.js";
import type { Project } from "../../project/project.js";
import { RatchetError } from "../../util/errors.js";
import { cutMiddle } from "../../util/text.js";
import { MARK, openGitHub, suffixOf } from "./github.js";

const MOST_CHARACTERS = 60_000;

/**
 * Gives a function that keeps one comment on a pull request up to date. One that is not `worthStarting` only replaces
 * an earlier one. A refusal, as for a fork's read-only token, is a warning: the result stands without the comment.
 */
export async function commenter(
  project: Project,
  number: number | undefined,
  emit: Emit,
): Promise<(text: string, worthStarting: boolean) => Promise<void>> {
  const issue_number = number ?? Number(/^refs\/pull\/(\d+)\//.exec(process.env.GITHUB_REF ?? "")?.[1]);
  if (!issue_number)
    throw new RatchetError("input", "Outside a pull request's workflow, --comment needs --pull-request.");
  const { api, repository } = await openGitHub(project.root);
  const mark = `${MARK} check${suffixOf(project)} -->\n`;
  return async (text, worthStarting) => {
    const body = mark + cutMiddle(text, MOST_CHARACTERS);
    try {
      const comments = await api.paginate(api.issues.listComments, { ...repository, issue_number, per_page: 100 });
      const earlier = comments.find((comment) => comment.body?.startsWith(mark));
      if (earlier) await api.issues.updateComment({ ...repository, comment_id: earlier.id, body });
      else if (worthStarting) await api.issues.createComment({ ...repository, issue_number, body });
    } catch (error) {
      if (!(error instanceof RatchetError)) throw error;
      emit({ type: "note", level: "warning", message: `The comment was not posted. ${error.problem}` });
    }
  };
}
