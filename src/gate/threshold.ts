/** The first proof on a version gets this share of `alpha`. Shares that fall as 1/n² then add up to just under all of it. */
const FIRST_SHARE = 0.6;

/** The wealth that proves a gain, for the n-th proof that is begun on one version of a skill, counted from 1. */
export function proofThreshold(alpha: number, nth: number): number {
  return nth ** 2 / (FIRST_SHARE * alpha);
}
