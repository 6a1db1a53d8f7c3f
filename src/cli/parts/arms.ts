import type { ArmSummary, Triggers } from "../../core/evidence.js";
import { percent } from "../../core/format.js";
import { listed } from "../../util/text.js";

export function rateWithInterval(arm: ArmSummary | undefined): string {
  if (!arm?.interval) return "";
  return `${percent(arm.mean)} (${Math.round(arm.interval.low * 100)} to ${percent(arm.interval.high)})`;
}

export function triggerLine({ precision, recall, falsePositives, missed }: Triggers): string {
  const wrong = falsePositives.length > 0 ? ` Loaded where it should not apply: ${listed(falsePositives, 10)}.` : "";
  const never = missed.length > 0 ? ` Never loaded on: ${listed(missed, 10)}.` : "";
  return `Loading: precision ${percent(precision)}, recall ${percent(recall)}.${wrong}${never}`;
}
