import pLimit from "p-limit";

/** Works on so many items at once. It throws only when all of the work has ended, so that none goes on unseen. */
export async function inLanes<Item, T>(items: Item[], lanes: number, work: (item: Item) => Promise<T>): Promise<T[]> {
  const limit = pLimit(lanes);
  const started = items.map((item) => limit(work, item));
  await Promise.allSettled(started);
  return Promise.all(started);
}
