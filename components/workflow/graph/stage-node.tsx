import { Handle, Position, type Node, type NodeProps } from "@xyflow/react";
import { clsx } from "clsx";
import type { ReactNode } from "react";
import { StatusText, type Status } from "@/components/ui/badge";
import { TONE_SURFACE, TONE_TEXT } from "@/components/ui/tone";
import { oneLine } from "@/server/base/visible";
import type { Shape } from "./layout";

/** A stage as the graph draws it. */
export interface DrawnStage extends Shape {
  kind: Status;
  /** Its second line, where it has no status. */
  gist: string;
  status?: Status | undefined;
  /** A few characters beside the status, such as a cost. */
  figure?: string | undefined;
  /** Icons for what is special about it. Their labels are read out. */
  marks: Status[];
  /** From the second on. */
  round?: number | undefined;
  /** It has not begun, or never will. */
  isFaint?: boolean;
  /** The work has reached it, so the lines into it stand out. */
  isReached?: boolean;
  loop?: { label: string; words: string; wasTaken?: boolean } | undefined;
}

export type StageNodeType = Node<{ stage: DrawnStage; isChosen: boolean; choose(name: string): void }, "stage">;

const BORDERS = {
  neutral: "border-line-strong",
  accent: "border-accent",
  good: "border-good/50",
  warn: "border-warn",
  bad: "border-bad",
};

export function StageNode({ data: { stage, isChosen, choose }, isConnectable }: NodeProps<StageNodeType>): ReactNode {
  const { name, kind, gist, status, figure, marks, needs, loop, round, isFaint } = stage;
  const tone = status?.tone ?? "neutral";
  const Icon = kind.icon;
  const words = [
    `${name}: ${status?.label ?? gist}`,
    kind.label,
    round && `Round ${round}`,
    figure,
    ...marks.map(({ label }) => label),
    needs.length > 0 && `Needs ${needs.join(", ")}`,
    loop?.words,
  ];
  return (
    <>
      <button
        type="button"
        data-stage={name}
        aria-label={oneLine(words.filter(Boolean).join(". "), 500)}
        aria-pressed={isChosen}
        onClick={() => choose(name)}
        className={clsx(
          "flex size-full items-center gap-2 rounded-lg border px-2 text-left outline-offset-3",
          BORDERS[tone],
          isFaint ? "border-dashed bg-sunken" : "bg-panel shadow-xs",
          isChosen ? "ring-3 ring-accent/45" : "hover:ring-3 hover:ring-line",
        )}
      >
        <span className={clsx("grid size-7.5 shrink-0 place-items-center rounded-md border", TONE_SURFACE[tone])}>
          <Icon className={TONE_TEXT[tone]} />
        </span>
        <span className="grid min-w-0 grow grid-cols-1 gap-0.5">
          <span className="flex items-center gap-1">
            <span className={clsx("grow truncate text-sm font-semibold", isFaint && "text-muted")}>
              {oneLine(name)}
            </span>
            {round && <span className="shrink-0 text-xs text-muted">round {round}</span>}
            {marks.map(({ label, tone: markTone, icon: Mark }) => (
              <span key={label} title={label}>
                <Mark className={clsx("size-3.5", TONE_TEXT[markTone])} />
              </span>
            ))}
          </span>
          <span className="flex items-center justify-between gap-1.5 text-xs text-muted">
            {status ? <StatusText {...status} /> : <span className="truncate">{oneLine(gist)}</span>}
            {figure && <span className="truncate tabular-nums">{figure}</span>}
          </span>
        </span>
      </button>
      {/* The library draws no line to a stage that has no handles. */}
      <Handle type="target" position={Position.Top} isConnectable={isConnectable} isConnectableStart={false} />
      <Handle
        type="source"
        position={Position.Bottom}
        isConnectable={isConnectable}
        isConnectableEnd={false}
        title="Drag to another stage"
      />
    </>
  );
}
