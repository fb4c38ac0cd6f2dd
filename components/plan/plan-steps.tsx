import { clsx } from "clsx";
import { Ban, Circle, CircleCheck, CircleDot, CircleMinus, CircleX } from "lucide-react";
import type { ReactNode } from "react";
import type { Status } from "@/components/ui/badge";
import { Code } from "@/components/ui/text";
import { TONE_TEXT } from "@/components/ui/tone";
import { oneLine } from "@/server/base/visible";
import type { PlanStep } from "@/server/run/plan";
import { placeSteps, STANDING_WORDS, type StepStanding } from "@/server/run/plan-graph";
import { lanesOf, type Lane } from "./lanes";

const LANE_PX = 10;
const GUTTER_PX = 80;
const LINE = "absolute right-0 border-l border-muted";

const LOOKS: Record<StepStanding, Omit<Status, "label">> = {
  pending: { tone: "neutral", icon: Circle },
  in_progress: { tone: "accent", icon: CircleDot },
  done: { tone: "good", icon: CircleCheck },
  failed: { tone: "bad", icon: CircleX },
  skipped: { tone: "neutral", icon: CircleMinus },
  blocked: { tone: "warn", icon: Ban },
};

/** The steps in an order that they can be done in, with a line from each to those that need it. */
export function PlanSteps({ steps }: { steps: PlanStep[] }): ReactNode {
  const placed = placeSteps(steps);
  const lanes = lanesOf(placed);
  const columns = Math.max(0, ...lanes.map(({ column }) => column + 1));
  const pitch = Math.min(LANE_PX, GUTTER_PX / columns);
  return (
    <ol aria-label="Steps" className="panel px-3 py-1 text-sm">
      {placed.map(({ id, text, needs, standing }, row) => {
        const { tone, icon: Icon } = LOOKS[standing];
        return (
          <li key={id} className="flex">
            <div aria-hidden className="relative shrink-0" style={{ width: columns * pitch }}>
              {lanes.map((lane) => (
                <LanePiece
                  key={lane.id}
                  lane={lane}
                  row={row}
                  joins={needs.includes(lane.id)}
                  width={(lane.column + 1) * pitch}
                />
              ))}
            </div>
            <Icon className={clsx("mt-2 mr-2 size-4 shrink-0", TONE_TEXT[tone])} />
            <div className="min-w-0 grow py-1.5 leading-5">
              <p className={clsx("wrap-anywhere", standing === "skipped" && "text-muted line-through")}>
                {oneLine(text)}
              </p>
              <p className="text-xs text-muted">
                <Code text={id} /> · <span className={TONE_TEXT[tone]}>{STANDING_WORDS[standing]}</span>
                {needs.length > 0 && ` · needs ${oneLine(needs.join(", "))}`}
              </p>
            </div>
          </li>
        );
      })}
    </ol>
  );
}

function LanePiece({ lane, row, joins, width }: { lane: Lane; row: number; joins: boolean; width: number }): ReactNode {
  return (
    <>
      {row === lane.from && <span className={`${LINE} top-5 bottom-0 rounded-tl-md border-t`} style={{ width }} />}
      {row > lane.from && row < lane.to && <span className={`${LINE} inset-y-0`} style={{ width }} />}
      {joins && <span className={`${LINE} top-0 h-3.5 rounded-bl-md border-b`} style={{ width }} />}
    </>
  );
}
