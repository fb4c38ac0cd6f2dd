import "@xyflow/react/base.css";
import "./canvas.css";
import { Position, ReactFlow, type NodeHandle } from "@xyflow/react";
import {
  useEffect,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
  type KeyboardEvent,
  type ReactNode,
  type RefObject,
} from "react";
import { layOut, STAGE_HEIGHT, STAGE_WIDTH, type Line, type Shape } from "./layout";
import { StageLine, type StageLineType } from "./stage-line";
import { StageNode, type DrawnStage, type StageNodeType } from "./stage-node";

/** A graph that would need less than this to fit scrolls sideways instead, so that its words stay legible. */
const LEAST_ZOOM = 0.72;
const NODE_TYPES = { stage: StageNode };
const EDGE_TYPES = { line: StageLine };
const SIZE = { width: STAGE_WIDTH, height: STAGE_HEIGHT };
const HANDLES: NodeHandle[] = [
  { type: "target", position: Position.Top, x: STAGE_WIDTH / 2, y: 0 },
  { type: "source", position: Position.Bottom, x: STAGE_WIDTH / 2, y: STAGE_HEIGHT },
];
const STEPS: Record<string, number> = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 };

export interface Editing {
  connect(from: string, to: string): void;
  disconnect(line: Line): void;
  remove(name: string): void;
}

interface Props {
  stages: DrawnStage[];
  chosen: string | undefined;
  onChoose(name: string): void;
  editing?: Editing | undefined;
}

/** The graph is as tall as its stages need, and the page does the scrolling. Nothing about its layout is stored. */
export function Canvas({ stages, chosen, onChoose, editing }: Props): ReactNode {
  const frame = useRef<HTMLDivElement>(null);
  const room = useWidth(frame);
  const [chosenLine, setChosenLine] = useState<string>();
  const shapes = JSON.stringify(stages.map(({ name, needs, loopsTo }) => ({ name, needs, loopsTo })));
  const { width, height, places, lines } = useMemo(() => layOut(JSON.parse(shapes) as Shape[]), [shapes]);
  const zoom = Math.max(LEAST_ZOOM, Math.min(1, room / width));
  const named = new Map(stages.map((stage) => [stage.name, stage]));

  // Where the graph is wider than its frame, the chosen stage is brought to the middle, or else the first.
  const { x: focusX = 0 } = places.get(chosen ?? "") ?? [...places.values()][0] ?? {};
  useEffect(() => {
    const { current } = frame;
    const [left, right] = [focusX * zoom, (focusX + STAGE_WIDTH) * zoom];
    if (!current || (left >= current.scrollLeft && right <= current.scrollLeft + room)) return;
    current.scrollLeft = (left + right - room) / 2;
  }, [focusX, zoom, room]);

  const choose = (name: string): void => {
    setChosenLine(undefined);
    onChoose(name);
  };
  const nodes = [...places].flatMap(([id, position]): StageNodeType[] => {
    const stage = named.get(id);
    const fixed = { ...SIZE, measured: SIZE, handles: HANDLES, style: { pointerEvents: "all" as const } };
    return stage ? [{ id, type: "stage", position, ...fixed, data: { stage, isChosen: id === chosen, choose } }] : [];
  });
  const edges = lines.map((line): StageLineType => {
    const id = JSON.stringify([line.kind, line.from, line.to]);
    const [from, to] = [named.get(line.from), named.get(line.to)];
    const data = {
      line,
      loop: line.kind === "loop" ? from?.loop : undefined,
      isStrong: line.kind === "need" && (editing !== undefined || Boolean(from?.isReached && to?.isReached)),
      onRemove: editing && id === chosenLine ? () => editing.disconnect(line) : undefined,
    };
    // Each stage says what it needs, so the lines are only for the eye.
    return { id, type: "line", source: line.from, target: line.to, data, domAttributes: { "aria-hidden": true } };
  });

  const onKeyDown = (event: KeyboardEvent): void => {
    const buttons = [...(frame.current?.querySelectorAll<HTMLElement>("[data-stage]") ?? [])];
    const at = buttons.findIndex((button) => button === event.target);
    const name = buttons[at]?.dataset.stage;
    const step = STEPS[event.key];
    if (name === undefined) return;
    if (step) buttons[at + step]?.focus();
    else if (editing && ["Delete", "Backspace"].includes(event.key)) {
      (buttons[at - 1] ?? buttons[at + 1])?.focus();
      editing.remove(name);
    } else return;
    event.preventDefault();
  };

  return (
    <div ref={frame} className="stage-canvas grid shrink-0 grow overflow-x-auto">
      <div style={{ minWidth: Math.floor(width * zoom), minHeight: Math.ceil(height * zoom) }} className="relative">
        <div className="absolute inset-0">
          {room > 0 && (
            <ReactFlow
              aria-label="Stages"
              nodes={nodes}
              edges={edges}
              nodeTypes={NODE_TYPES}
              edgeTypes={EDGE_TYPES}
              viewport={{ x: Math.max(0, Math.round((room - width * zoom) / 2)), y: 0, zoom }}
              onKeyDown={onKeyDown}
              nodesConnectable={editing !== undefined}
              isValidConnection={({ source, target }) => source !== target}
              onConnect={({ source, target }) => editing?.connect(source, target)}
              onEdgeClick={editing && ((_click, { id }) => setChosenLine(id))}
              onPaneClick={() => setChosenLine(undefined)}
              {...STILL}
            />
          )}
        </div>
      </div>
    </div>
  );
}

/** Left on, these would take the wheel, a finger and some keys from the page. */
const STILL = {
  nodesDraggable: false,
  nodesFocusable: false,
  edgesFocusable: false,
  elementsSelectable: false,
  disableKeyboardA11y: true,
  panOnDrag: false,
  autoPanOnConnect: false,
  zoomOnScroll: false,
  zoomOnPinch: false,
  zoomOnDoubleClick: false,
  preventScrolling: false,
  deleteKeyCode: null,
  selectionKeyCode: null,
  multiSelectionKeyCode: null,
  panActivationKeyCode: null,
  zoomActivationKeyCode: null,
};

function useWidth(element: RefObject<HTMLElement | null>): number {
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(entry?.contentRect.width ?? 0));
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, [element]);
  return width;
}
