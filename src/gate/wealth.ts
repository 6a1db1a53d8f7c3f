import { sum } from "./count.js";

const BETS = [0.25, 0.5, 0.75, 0.95];

/**
 * A running bet that paired differences are positive. If none has a positive expectation, the value ever reaches
 * T with probability at most 1/T, however the pairs are chosen and whenever one stops (Ville's inequality).
 */
export class Wealth {
  private parts = BETS.map(() => 1);

  get value(): number {
    return sum(this.parts, (part) => part) / BETS.length;
  }

  /** `difference` lies between -1 and 1. */
  bet(difference: number): void {
    if (difference !== 0) this.parts = BETS.map((bet, i) => (this.parts[i] ?? 1) * (1 + bet * difference));
  }
}
