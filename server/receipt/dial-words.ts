import { LEVEL_WORDS, type DialLevel, type DialTerms } from "@/server/run/dial";
import { counted } from "./figures";

interface Step {
  bound: number;
  level: DialLevel;
  share: number;
  audit: number;
}

/** Rounded down, so that a bound never looks as if it had reached a step that it has not. */
export function formatBound(bound: number): string {
  return `${(Math.floor(bound * 1000 + 1e-9) / 10).toFixed(1).replace(/\.0$/, "")}%`;
}

/** Such as "Auto-accept 50%, audit 25%". */
export function levelWords(level: DialLevel, { share, audit }: Pick<DialTerms, "share" | "audit">): string {
  if (level === "review") return LEVEL_WORDS.review;
  return `Auto-accept ${share}%, audit ${audit}%${level === "act" ? ", and run named tools unasked" : ""}`;
}

export function evidenceWords({
  judged,
  accepted,
  lowerBound,
}: {
  judged: number;
  accepted: number;
  lowerBound: number;
}): string {
  if (judged === 0) return "No person has reviewed a verified run of this kind yet.";
  return `People accepted ${accepted} of ${counted(judged, "verified run")}. With 95% confidence, the true rate is at least ${formatBound(lowerBound)}.`;
}

export function nextStepWords(next: Step & { acceptances: number }): string {
  return `${counted(next.acceptances, "more acceptance")} in a row would reach ${formatBound(next.bound)} and earn: ${levelWords(next.level, next)}.`;
}

export function contractWords({ contracts }: DialTerms): string {
  if (contracts === "any") return "Any contract that says it is of this kind";
  return contracts.map(({ name, version }) => `${name}@${version}`).join(", ");
}
