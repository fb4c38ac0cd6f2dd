import { CircleQuestionMark, Equal, PiggyBank, TrendingDown, TrendingUp } from "lucide-react";
import type { Outputs } from "@/components/api/outputs";
import type { Status } from "@/components/ui/badge";
import type { Tone } from "@/components/ui/tone";
import { formatDuration, formatUsd } from "@/server/receipt/figures";
import { formatTokens } from "@/server/run/evals";

export type Ablation = Outputs["ablations"]["get"];
export type Worth = Ablation["components"][number];
export type Offer = Outputs["ablations"]["offers"]["items"][number];

export const FINDING: Record<NonNullable<Worth["finding"]>, Status> = {
  helps: { label: "Helps", tone: "good", icon: TrendingUp },
  harms: { label: "Harms", tone: "bad", icon: TrendingDown },
  saves_tokens: { label: "Saves tokens", tone: "good", icon: PiggyBank },
  no_gain_found: { label: "No gain found", tone: "warn", icon: Equal },
  undecided: { label: "Undecided", tone: "neutral", icon: CircleQuestionMark },
  too_small: { label: "Too small to decide", tone: "neutral", icon: CircleQuestionMark },
};

export const COSTS = [
  { key: "tokens", title: "Tokens", format: formatTokens },
  { key: "activeMs", title: "Time", format: formatDuration },
  { key: "usd", title: "Cost", format: formatUsd },
] as const;

const AXIS_ENDS = [0.1, 0.2, 0.5, 1];

/** Five ticks around 0, on the shortest axis that holds every interval. */
export function gainTicks(worths: Worth[]): number[] {
  const reach = Math.max(
    0,
    ...worths.flatMap(({ gain }) => (gain ? [-gain.low, gain.high, Math.abs(gain.value)] : [])),
  );
  const end = AXIS_ENDS.find((each) => each >= reach) ?? 1;
  return [-end, -end / 2, 0, end / 2, end];
}

export function toneOf({ finding }: Worth): Tone {
  return finding ? FINDING[finding].tone : "neutral";
}
