/**
 * The wealth that proves a gain. One sweep's attempts share `alpha`, and the n-th sweep on the same version
 * (counted from 1) gets 1/n² of it, so that all sweeps together stay under 1.65 alpha.
 */
export function proofThreshold({ alpha, attempts, sweep }: { alpha: number; attempts: number; sweep: number }): number {
  return (Math.max(1, attempts) / alpha) * Math.max(1, sweep) ** 2;
}
