import { join } from "node:path";
import { z } from "zod";
import { openProject } from "../project/project.js";
import { cellsCsv } from "../report/csv.js";
import { reportPage } from "../report/page.js";
import { RatchetError } from "../util/errors.js";
import { writeAtomic } from "../util/files.js";
import { scratchFolder } from "../util/layout.js";
import { agentFlags } from "./inputs.js";
import { defineOperation } from "./operation.js";
import { outputPath } from "./output-path.js";
import { reportData } from "./report-data.js";

export const operation = defineOperation({
  input: z.strictObject({
    out: z
      .string()
      .min(1)
      .optional()
      .describe("The page to write (default: .ratchet/report.html, unless --csv is given)"),
    csv: z.string().min(1).optional().describe("A CSV file to write the latest measurements' cells to"),
    ...agentFlags,
  }),
  output: z.object({
    /** Absolute paths. Null for a file that was not asked for. */
    out: z.string().nullable(),
    csv: z.string().nullable(),
    skills: z.number(),
    waiting: z.number(),
    records: z.number(),
  }),
  async run(asked, { directory }) {
    const project = await openProject(directory, asked);
    const target = (name?: string): string | null => (name ? outputPath(project, directory, name) : null);
    const csv = target(asked.csv);
    // By default it is ignored by git: an untracked file would keep every skill from being `proven`.
    const out = target(asked.out) ?? (csv ? null : join(scratchFolder(project.root), "report.html"));
    if (out === csv) throw new RatchetError("input", "The page and the CSV cannot be one file.");
    const data = await reportData(project);
    if (out) writeAtomic(out, reportPage(data));
    if (csv) writeAtomic(csv, cellsCsv(data.skills));
    const waiting = data.skills.reduce((sum, skill) => sum + skill.waiting, 0);
    return { out, csv, skills: data.skills.length, waiting, records: data.records };
  },
});
