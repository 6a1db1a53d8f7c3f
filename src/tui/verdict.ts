import type { Style } from "./text.js";

export function verdictStyle(verdict: string): Style {
  return verdict === "improved" || verdict === "leaner" ? "good" : verdict === "regressed" ? "bad" : "warn";
}
