import { clsx } from "clsx";
import Link from "next/link";
import type { ReactNode } from "react";
import { contextPath } from "@/components/context/context-link";
import { Section } from "@/components/ui/page";
import { MINUTE_MS } from "@/server/base/durations";
import { formatDuration, formatUsd } from "@/server/receipt/figures";
import { openChildren, turnsUsed } from "@/server/run/children";
import { sumOf } from "@/server/run/fold-children";
import { hasAgent } from "@/server/run/outside";
import type { Stop } from "@/server/run/records";
import type { RunState } from "@/server/run/state";
import type { RunSummary } from "@/server/run/summary";
import type { Workflow } from "@/server/workflow/definition";
import { tokensOf } from "./run-aside";

const NEARLY_USED = 0.8;

interface Gauge {
  name: string;
  text: string;
  /** Absent where there is no limit. */
  limit?: { share: number; stopsAs: Stop["reason"] };
}

/** `atWork` are children that have not reported, and whose use a workflow counts in at once. */
export function BudgetGauges({ run, atWork }: { run: RunState; atWork?: RunSummary[] }): ReactNode {
  return (
    <Section title="Budget" note={!atWork && openChildren(run).length > 0 && "A child counts once it ends."}>
      <dl className="grid grid-cols-2 items-start gap-x-5 gap-y-2.5 text-sm md:max-xl:grid-cols-4 xl:grid-cols-1">
        {(run.workflow ? workflowGauges(run, run.workflow.definition.budget, atWork ?? []) : gaugesOf(run)).map(
          (gauge) => (
            <GaugeRow key={gauge.name} gauge={gauge} run={run} />
          ),
        )}
      </dl>
      {run.turn > 0 && !run.contest && (
        <Link
          href={contextPath(run.runId)}
          prefetch={false}
          className="mt-2.5 inline-block text-sm text-accent hover:underline"
        >
          Inspect the context
        </Link>
      )}
    </Section>
  );
}

function gaugesOf(run: RunState): Gauge[] {
  const { attempts, turns, minutes, usd: maxUsd, deletedFiles } = run.contract.budget;
  const { usd, possibleUsd } = run.cost;
  const count = (name: string, used: number, most: number, stopsAs: Stop["reason"]): Gauge => ({
    name,
    text: `${used.toLocaleString("en")} of ${most.toLocaleString("en")}`,
    limit: { share: used === 0 ? 0 : used / most, stopsAs },
  });
  return [
    ...(hasAgent(run) && !run.contest
      ? [count("Attempts", run.attempt, attempts, "attempts"), count("Turns", turnsUsed(run), turns, "turns")]
      : []),
    {
      name: "Time",
      text: `${formatDuration(run.activeMs)} of ${Number(minutes.toFixed(2))} min`,
      limit: { share: run.activeMs / MINUTE_MS / minutes, stopsAs: "minutes" },
    },
    usd === null || maxUsd === undefined
      ? { name: "Cost", text: formatUsd(usd) }
      : {
          name: "Cost",
          text: `${formatUsd(usd)} of ${formatUsd(maxUsd)}`,
          limit: { share: (run.spentUsd + run.family.spentUsd) / maxUsd, stopsAs: "usd" },
        },
    ...(deletedFiles === undefined ? [] : [count("Deleted files", run.deletedFiles, deletedFiles, "deleted_files")]),
    ...(possibleUsd === undefined ? [] : [{ name: "Possibly spent", text: `up to ${formatUsd(possibleUsd)} more` }]),
    { name: "Tokens", text: tokensOf(run.cost) },
  ];
}

function workflowGauges(run: RunState, budget: Workflow["budget"], atWork: RunSummary[]): Gauge[] {
  const { usd } = atWork.map(({ cost }) => cost).reduce(sumOf, run.cost);
  const turns = atWork.reduce((sum, each) => sum + each.turns, turnsUsed(run));
  const gauge = (name: string, stopsAs: keyof typeof budget, used: number, show: (amount: number) => string): Gauge => {
    const most = budget[stopsAs];
    if (most === undefined) return { name, text: show(used) };
    return { name, text: `${show(used)} of ${show(most)}`, limit: { share: used / most, stopsAs } };
  };
  const time = (minutes: number): string =>
    Number.isInteger(minutes) ? `${minutes} min` : formatDuration(minutes * MINUTE_MS);
  return [
    usd === null ? { name: "Cost", text: formatUsd(usd) } : gauge("Cost", "usd", usd, formatUsd),
    gauge("Turns", "turns", turns, (count) => count.toLocaleString("en")),
    gauge("Time", "minutes", run.activeMs / MINUTE_MS, time),
  ];
}

function GaugeRow({ gauge: { name, text, limit }, run }: { gauge: Gauge; run: RunState }): ReactNode {
  const percent = Math.min(100, Math.round(100 * (limit?.share || 0)));
  const hasStopped = limit !== undefined && run.outcomes.at(-1)?.stop?.reason === limit.stopsAs;
  const isLow = limit !== undefined && !run.finished && limit.share >= NEARLY_USED;
  return (
    <div
      className={clsx(
        "grid grid-cols-[auto_1fr] gap-x-2 gap-y-1",
        !limit && name !== "Cost" && !run.workflow && "max-xl:col-span-2",
      )}
    >
      <dt className="text-muted">{name}</dt>
      <dd className="text-right tabular-nums">{text}</dd>
      {limit && (
        <dd className="col-span-2">
          <div
            // A <meter> cannot take the theme's colours in every browser.
            // oxlint-disable-next-line jsx-a11y/prefer-tag-over-role
            role="meter"
            aria-label={`${name} used`}
            aria-valuenow={percent}
            aria-valuetext={text}
            className="h-1.5 rounded-full bg-wash"
          >
            <div
              className={clsx("h-full rounded-full", hasStopped ? "bg-bad" : isLow ? "bg-warn" : "bg-accent-solid")}
              style={{ width: `${percent}%` }}
            />
          </div>
          {hasStopped && <p className="mt-0.5 text-xs font-medium text-bad">This stopped the run</p>}
          {isLow && (
            <p className="mt-0.5 text-xs font-medium text-warn">
              {limit.stopsAs === "attempts" && percent === 100
                ? "The last attempt"
                : percent === 100
                  ? "Used up"
                  : `${100 - percent}% left`}
            </p>
          )}
        </dd>
      )}
    </div>
  );
}
