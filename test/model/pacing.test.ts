import { expect, test } from "vitest";
import { Throttle } from "../../src/model/throttle.js";

const { signal } = new AbortController();

/** How many requests the throttle lets in at once, of twenty that ask. */
async function places(throttle) {
  const controllers = Array.from({ length: 20 }, () => new AbortController());
  const entries = controllers.map((controller) => throttle.enter(controller.signal));
  for (const controller of controllers) controller.abort();
  const admitted = (await Promise.all(entries)).filter((round) => round !== null);
  for (const _ of admitted) throttle.leave();
  return admitted.length;
}

test("a burst of rate limits halves the places once, and they come back one for each good round", async () => {
  const throttle = new Throttle();
  expect(await places(throttle)).toBe(20);

  for (const round of await Promise.all(Array.from({ length: 8 }, () => throttle.enter(signal)))) {
    throttle.limited(round, 0);
    throttle.leave();
  }
  expect(await places(throttle)).toBe(4);

  for (let served = 0; served < 5; served++) throttle.served();
  expect(await places(throttle)).toBe(5);
});

test("one request's Retry-After holds the others back", async () => {
  const throttle = new Throttle();
  const start = performance.now();
  throttle.limited(await throttle.enter(signal), 60);
  throttle.leave();
  await throttle.enter(signal);
  expect(performance.now() - start).toBeGreaterThanOrEqual(60);
});
