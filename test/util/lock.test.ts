import { readdirSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { tryLock } from "../../src/util/lock.js";
import { folder } from "../support/builders.js";

const age = (path, minutes) => utimesSync(path, new Date(), new Date(Date.now() - minutes * 60_000));

test("a lock that another host left expires, and one that it still renews does not", () => {
  const holder = `.ratchet/locks/sweep/${process.pid}_1_elsewhere_abcd`;
  const root = folder({ [holder]: "" });
  age(join(root, holder), 4);
  expect(tryLock(root, "sweep")).toBeNull();
  age(join(root, holder), 6);
  const release = tryLock(root, "sweep");
  expect(tryLock(root, "sweep")).toBeNull();
  release();
});

test("a holder renews its lock", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => vi.useRealTimers());
  const root = folder();
  const release = tryLock(root, "sweep");
  const lock = join(root, ".ratchet/locks/sweep");
  const holder = join(lock, readdirSync(lock)[0]);
  age(holder, 10);
  vi.advanceTimersByTime(30_000);
  await vi.waitFor(() => expect(Date.now() - statSync(holder).mtimeMs).toBeLessThan(60_000));
  release();
});
