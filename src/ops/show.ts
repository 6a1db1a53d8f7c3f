import { z } from "zod";
import { Account } from "../candidate/account/types.js";
import { Bindings } from "../core/bindings.js";
import { Candidate } from "../core/candidate.js";
import { Evidence } from "../core/evidence.js";
import { ListedRecord, Proof, Sandboxing } from "../core/record.js";
import { GradedTranscript, loadTranscript } from "../ledger/transcripts.js";
import { citedBy } from "../ledger/verify.js";
import { accountFor } from "../project/account.js";
import { openProject } from "../project/project.js";
import { candidateOf, findVerdict, historyOf } from "../project/queue.js";
import { agentFlags, candidateId } from "./inputs.js";
import { defineOperation } from "./operation.js";

export const operation = defineOperation({
  input: z.strictObject({
    id: candidateId,
    transcripts: z.boolean().optional().describe("Add the transcripts of the cases that changed or still fail"),
    ...agentFlags,
  }),
  positional: ["id"],
  output: Candidate.extend({
    account: Account,
    patch: z.string(),
    evidence: Evidence.nullable(),
    proof: Proof.nullable(),
    bindings: Bindings,
    sandbox: Sandboxing,
    decision: ListedRecord.nullable(),
    /** By hash. A dropped candidate's are only on the machine that ran it. */
    transcripts: z.record(z.string(), GradedTranscript),
  }),
  async run(asked, context) {
    const project = await openProject(context.directory, asked);
    const history = historyOf(project);
    const verdict = findVerdict(history, asked.id);
    const { detail, proof, bindings, sandbox, run } = project.ledger.open(verdict);
    const transcripts = [...(asked.transcripts ? citedBy(detail.evidence) : [])].flatMap((hash) => {
      const graded = loadTranscript(project.root, hash, run);
      return graded ? [[hash, graded] as const] : [];
    });
    return {
      ...(await candidateOf(project, verdict)),
      account: await accountFor(project, verdict, { history }),
      patch: detail.patch,
      evidence: detail.evidence,
      proof,
      bindings,
      sandbox,
      decision: history.decisions.get(verdict.candidate) ?? null,
      transcripts: Object.fromEntries(transcripts),
    };
  },
});
