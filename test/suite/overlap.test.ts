import fc from "fast-check";
import { expect, it } from "vitest";
import { refuseOverlap } from "../../src/suite/overlap.js";
import { makeCase } from "../support/builders.js";

const word = (n) => `w${n}`.replace(/\d/g, (digit) => "abcdefghij"[digit]);

it("finds a near twin exactly when nine words in ten are shared", () => {
  fc.assert(
    fc.property(
      fc.integer({ min: 25, max: 300 }),
      fc.nat(15),
      fc.nat(15),
      fc.nat(999),
      (size, dropped, added, from) => {
        const words = Array.from({ length: size }, (_, n) => word(n));
        const [less, more] = [dropped, added].map((percent) => Math.round((size * percent) / 100));
        const others = [...words.slice(less), ...Array.from({ length: more }, (_, n) => word(1000 + from + n))];
        const cases = [
          makeCase({ input: others.join(" ") }),
          makeCase({ id: "h", set: "heldout", input: words.join(" ") }),
        ];
        const check = expect(() => refuseOverlap(cases));
        (size - less >= Math.max(size, others.length) * 0.9 ? check : check.not).toThrow();
      },
    ),
    { numRuns: 300, seed: 1 },
  );
});
