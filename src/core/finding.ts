import { z } from "zod";

export const Finding = z.object({
  level: z.enum(["error", "warning"]),
  /** Stable and in kebab case, for scripts. */
  code: z.string(),
  message: z.string(),
  file: z.string().optional(),
  line: z.number().optional(),
  /** The command or edit that settles it. */
  fix: z.string().optional(),
});
export type Finding = z.infer<typeof Finding>;
