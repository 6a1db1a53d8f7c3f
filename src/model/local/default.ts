/** The model that the `local` provider runs when none is named. */
export const DEFAULT_LOCAL_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct";

/** The commit that stands for that name, so that every machine runs the same weights. */
export const DEFAULT_REVISION = "a10cc1512eabd3dde888204e902eca88bddb4951";
