import Link from "next/link";
import type { ReactNode } from "react";
import { IntervalChart, type IntervalRow } from "@/components/evals/interval-chart";
import type { Tone } from "@/components/ui/tone";
import { counted, formatDuration, formatUsd } from "@/server/receipt/figures";
import {
  formatChange,
  formatGain,
  formatP,
  formatPoints,
  formatRate,
  formatShare,
  SPLIT_WORDS,
} from "@/server/run/evals";
import type { SplitResult } from "@/server/run/improvements";
import { SPLITS, type Split } from "@/server/run/trial";
import type { ProposalView } from "./looks";

const GAIN_TICKS = [-1, -0.5, 0, 0.5, 1];
const RATE_TICKS = [0, 0.25, 0.5, 0.75, 1];
const SEEN: Record<Split, string> = { held_in: "The proposer saw these", held_out: "It never saw these" };

export function SplitGains({ proposal }: { proposal: ProposalView }): ReactNode {
  const rows = SPLITS.map((split): IntervalRow => {
    const result = proposal.splits[split];
    const label = <SplitLabel split={split} result={result} note={SEEN[split]} />;
    if (!result) {
      const reading = <p className="text-muted">{proposal.status === "evaluating" ? "No result yet" : "Not tried"}</p>;
      return { key: split, label, estimate: null, tone: "neutral", reading };
    }
    const { gain, p, better, worse, missing, usd, activeMs } = result;
    const cost = [
      usd !== null && formatChange(usd, formatUsd),
      activeMs !== null && formatChange(activeMs, formatDuration),
    ];
    const lines = [
      `${better} better, ${worse} worse${missing > 0 ? `; ${counted(missing, "trial")} not counted` : ""}`,
      split === "held_out" && p !== null && `One-sided ${formatP(p)}; it needs ${proposal.alpha.toFixed(3)} or less`,
      cost.some(Boolean) && `${cost.filter(Boolean).join(" and ")} a trial`,
    ];
    const reading = (
      <>
        <p className="font-medium">{gain ? formatGain(gain) : "no result"}</p>
        <p className="text-xs whitespace-pre-line text-muted">{lines.filter(Boolean).join("\n")}</p>
      </>
    );
    return { key: split, label, estimate: gain, tone: toneOf(proposal, result), reading };
  });
  return <IntervalChart name="Gain in pass rate, in points" rows={rows} ticks={GAIN_TICKS} format={formatPoints} />;
}

/** A gain is shown as good only when the loop believed it. */
function toneOf({ status }: ProposalView, { gain }: SplitResult): Tone {
  if (gain && gain.value < 0) return "bad";
  return status === "accepted" ? "good" : "neutral";
}

export function SplitRates({ proposal: { splits, baseline, version } }: { proposal: ProposalView }): ReactNode {
  const rows = SPLITS.flatMap((split) => {
    const result = splits[split];
    if (!result) return [];
    return (["baseline", "proposal"] as const).map((side): IntervalRow => {
      const note = `Version ${side === "baseline" ? baseline : version}, the ${side}`;
      return {
        key: `${split} ${side}`,
        label: <SplitLabel split={split} note={note} />,
        estimate: result[side],
        tone: side === "baseline" ? "neutral" : "accent",
        reading: <p className="font-medium">Passes {formatRate(result[side])}</p>,
      };
    });
  });
  return <IntervalChart name="Pass rates" rows={rows} ticks={RATE_TICKS} format={formatShare} />;
}

function SplitLabel({
  split,
  result,
  note,
}: {
  split: Split;
  result?: SplitResult | undefined;
  note: string;
}): ReactNode {
  return (
    <>
      <p className="font-medium first-letter:uppercase">
        {SPLIT_WORDS[split]}{" "}
        {result && (
          <Link href={`/evals/${result.evalId}`} prefetch={false} className="link font-normal">
            {counted(result.cases, "case")}
          </Link>
        )}
      </p>
      <p className="text-xs text-muted">{note}</p>
    </>
  );
}
