import { BaseEdge, EdgeLabelRenderer, type Edge, type EdgeProps } from "@xyflow/react";
import { clsx } from "clsx";
import { Repeat, X } from "lucide-react";
import { useId, type ReactNode } from "react";
import type { Line } from "./layout";
import type { DrawnStage } from "./stage-node";

export type StageLineType = Edge<
  {
    line: Line;
    loop: DrawnStage["loop"];
    isStrong: boolean;
    /** Given while the line is chosen in the editor. */
    onRemove: (() => void) | undefined;
  },
  "line"
>;

const DASHES = { need: undefined, shortcut: undefined, loop: "5 4" };

export function StageLine({ data }: EdgeProps<StageLineType>): ReactNode {
  const arrow = useId();
  if (!data) return null;
  const { line, loop, isStrong, onRemove } = data;
  const place = { transform: `translate(-50%, -50%) translate(${line.middle.x}px, ${line.middle.y}px)` };
  const isLit = Boolean(onRemove ?? loop?.wasTaken);
  return (
    <g className={isLit ? "text-accent" : isStrong ? "text-muted" : "text-line-strong"}>
      <marker id={arrow} viewBox="0 0 8 8" refX="7" refY="4" markerWidth="5.5" markerHeight="5.5" orient="auto">
        <path d="M0,0.5 L8,4 L0,7.5 Z" fill="currentColor" />
      </marker>
      <BaseEdge path={line.path} markerEnd={`url('#${arrow}')`} strokeDasharray={DASHES[line.kind]} />
      <EdgeLabelRenderer>
        {onRemove ? (
          <button
            type="button"
            aria-label={line.kind === "loop" ? "Remove the loop" : `Disconnect ${line.to} from ${line.from}`}
            style={place}
            onClick={onRemove}
            className="pointer-events-auto absolute z-10 grid size-6 place-items-center rounded-full border border-bad/40 bg-bad-soft text-bad"
          >
            <X className="size-3.5" />
          </button>
        ) : (
          loop && (
            <span
              aria-hidden
              style={place}
              className={clsx(
                "absolute flex h-5 items-center gap-1 rounded-full border px-1.5 text-xs font-medium whitespace-nowrap tabular-nums",
                isLit ? "border-accent/40 bg-accent-soft text-accent" : "border-line-strong bg-panel text-muted",
              )}
            >
              <Repeat className="size-3" />
              {loop.label}
            </span>
          )
        )}
      </EdgeLabelRenderer>
    </g>
  );
}
