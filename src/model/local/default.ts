/** The model that the `local` provider runs when none is named. */
export const DEFAULT_LOCAL_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct";
