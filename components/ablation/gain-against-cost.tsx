import type { ReactNode } from "react";
import { TONE_TEXT } from "@/components/ui/tone";
import { formatChange, formatPoints } from "@/server/run/evals";
import { COSTS, gainTicks, toneOf, type Worth } from "./looks";

/** Of the axis, in percent. Marks that lie closer would hide each other's number. */
const NEAR = 8;
const MARK_PIXELS = 17;

/** Three plots of gain, against tokens, time and cost. The rows above them give the same figures in words. */
export function GainAgainstCost({ worths }: { worths: Worth[] }): ReactNode {
  return (
    <div className="grid grid-cols-1 gap-3 md:grid-cols-3">
      {COSTS.map((cost) => (
        <Plot key={cost.key} worths={worths} cost={cost} />
      ))}
    </div>
  );
}

function Plot({ worths, cost }: { worths: Worth[]; cost: (typeof COSTS)[number] }): ReactNode {
  const points = worths.flatMap((worth, place) => {
    const [gain, change] = [worth.gain, worth[cost.key]];
    return gain && change !== null ? { worth, number: place + 1, gain, change } : [];
  });
  const changes = [0, ...points.map(({ change }) => change)];
  const [least, most] = [Math.min(...changes), Math.max(...changes)];
  const across = (change: number): number => (most > least ? 10 + (80 * (change - least)) / (most - least) : 50);
  const gains = gainTicks(worths);
  const down = (gain: number): number => 50 - (50 * gain) / gains.at(-1)!;
  const ticks = [...new Set([least, most])].filter((end) => Math.abs(across(end) - across(0)) > 30).concat(0);
  return (
    <figure aria-label={`Gain against ${cost.title.toLowerCase()}`} className="panel p-3">
      <figcaption className="text-sm font-medium">
        {cost.title} <span className="font-normal text-muted">added to a trial</span>
      </figcaption>
      {points.length === 0 ? (
        <p className="mt-2 text-sm text-muted">
          {worths.some(({ gain }) => gain) ? "Price unknown." : "No result yet."}
        </p>
      ) : (
        <div className="pt-5 pr-2 pb-6 pl-9">
          <svg aria-hidden className="h-44 w-full overflow-visible fill-muted text-xs">
            {gains.map((tick) => (
              <g key={tick}>
                <line
                  x2="100%"
                  y1={`${down(tick)}%`}
                  y2={`${down(tick)}%`}
                  className={tick === 0 ? "stroke-muted" : "stroke-line"}
                />
                <text x={-6} y={`${down(tick)}%`} dy="0.35em" textAnchor="end">
                  {formatPoints(tick)}
                </text>
              </g>
            ))}
            {ticks.map((tick) => (
              <g key={tick}>
                <line x1={`${across(tick)}%`} x2={`${across(tick)}%`} y2="100%" className="stroke-line" />
                <text x={`${across(tick)}%`} y="100%" dy="1.5em" textAnchor="middle">
                  {tick === 0 ? "0" : formatChange(tick, cost.format)}
                </text>
              </g>
            ))}
            {points.map(({ worth, number, gain, change }, place) => {
              const [x, y] = [`${across(change)}%`, `${down(gain.value)}%`];
              const covered = points
                .slice(0, place)
                .filter((other) => Math.abs(across(other.change) - across(change)) < NEAR)
                .filter((other) => Math.abs(down(other.gain.value) - down(gain.value)) < NEAR).length;
              return (
                <g key={number} className={`fill-current ${TONE_TEXT[toneOf(worth)]}`}>
                  <line
                    x1={x}
                    x2={x}
                    y1={`${down(gain.high)}%`}
                    y2={`${down(gain.low)}%`}
                    strokeWidth={2}
                    strokeLinecap="round"
                    className="stroke-current"
                  />
                  <circle cx={x} cy={y} r={4} />
                  <text x={x} y={y} dx={7 + (covered * MARK_PIXELS) / 2} dy={-4} className="font-semibold">
                    {number}
                  </text>
                </g>
              );
            })}
          </svg>
        </div>
      )}
    </figure>
  );
}
