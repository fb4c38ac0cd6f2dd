import { clsx } from "clsx";
import type { ReactNode } from "react";
import { clockTime } from "@/components/ui/time";
import { TONE_TEXT } from "@/components/ui/tone";
import { oneLine } from "@/server/base/visible";
import type { EffectStep } from "@/server/run/effect-history";
import { EFFECT } from "./standings";

export function EffectSteps({ steps }: { steps: EffectStep[] }): ReactNode {
  return (
    <ol aria-label="Steps of the effect" className="grid grid-cols-1 gap-1 px-3 py-2 text-xs leading-5">
      {steps.map(({ seq, at, state, detail, by, times }) => {
        const { label, tone, icon: Icon } = EFFECT[state];
        return (
          <li key={seq} className="flex gap-2">
            <Icon className={clsx("mt-0.75 size-3.5", TONE_TEXT[tone])} />
            <p className="min-w-0 grow text-muted">
              <span className={clsx("font-medium", tone === "neutral" ? "text-ink" : TONE_TEXT[tone])}>
                {times > 1 ? `Looked ${times} times` : label}
              </span>
              {by && ` ${state === "approved" ? "by" : "on the word of"} ${oneLine(by)}`}
              {detail && ` · ${oneLine(detail)}`}
            </p>
            <time dateTime={at} className="shrink-0 text-muted tabular-nums max-sm:hidden">
              {clockTime(at)}
            </time>
          </li>
        );
      })}
    </ol>
  );
}
