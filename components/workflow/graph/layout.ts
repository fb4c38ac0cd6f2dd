import { Graph, layout, type EdgeLabel, type GraphLabel, type NodeLabel, type Point } from "@dagrejs/dagre";
import { stagesBefore } from "@/server/workflow/graph";

export const STAGE_WIDTH = 196;
export const STAGE_HEIGHT = 56;
const ROW_GAP = 34;
const COLUMN_GAP = 16;
const MARGIN = 16;
const LANE = 18;
const BEND = 10;
/** Half of a loop's label, which sits on its lane. */
const LABEL_REACH = 22;

/** As much of a stage as decides where it is drawn. */
export interface Shape {
  name: string;
  needs: string[];
  /** The stage that it may send the work back to. */
  loopsTo?: string | undefined;
}

export interface Line {
  /** A `shortcut` is a need that other needs imply. It goes round the side, so that a chain stays straight. */
  kind: "need" | "shortcut" | "loop";
  from: string;
  to: string;
  path: string;
  middle: Point;
}

export interface Layout {
  width: number;
  height: number;
  /** The top left corner of each stage, in reading order. */
  places: Map<string, Point>;
  lines: Line[];
}

type Link = Pick<Line, "kind" | "from" | "to">;
type Route = Link & { points: Point[] };

/** Top to bottom, which suits a phone and a page that scrolls. It takes cycles and unknown names, as a draft may have. */
export function layOut(shapes: Shape[]): Layout {
  const links = linksOf(shapes);
  // Keys by position, since the library keeps its nodes in plain objects and a stage may be named "constructor".
  const keys = new Map(shapes.map(({ name }, index) => [name, `stage ${index}`]));
  const key = (name: string): string => keys.get(name) ?? "";
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>();
  graph.setGraph({ nodesep: COLUMN_GAP, ranksep: ROW_GAP, edgesep: LANE });
  for (const each of keys.values()) graph.setNode(each, { width: STAGE_WIDTH, height: STAGE_HEIGHT });
  const needs = links.filter(({ kind }) => kind === "need");
  for (const { from, to } of needs) graph.setEdge(key(from), key(to), {});
  if (keys.size > 0) layout(graph, { useDynamic: false });

  const centre = (name: string): Point => ({ x: graph.node(key(name)).x ?? 0, y: graph.node(key(name)).y ?? 0 });
  const centres = [...keys.keys()].map(centre);
  const routes = needs.map((link): Route => {
    const rows = (graph.edge(key(link.from), key(link.to)).points ?? []).slice(1, -1).filter((_, at) => at % 2 === 1);
    return { ...link, points: [centre(link.from), ...rows, centre(link.to)] };
  });
  const span = ({ from, to }: Link): number => Math.abs(centre(from).y - centre(to).y);
  // The short ones first, so that they get the inner lanes.
  for (const link of links.filter(({ kind }) => kind !== "need").toSorted((one, other) => span(one) - span(other))) {
    routes.push({ ...link, points: roundTheSide(link, centre(link.from), centre(link.to), centres, routes) });
  }

  const xs = [
    ...centres.flatMap(({ x }) => [x - STAGE_WIDTH / 2, x + STAGE_WIDTH / 2]),
    ...routes.flatMap(({ kind, points }) => points.map(({ x }) => x + (kind === "loop" ? LABEL_REACH : 0))),
  ];
  const left = xs.length > 0 ? Math.min(...xs) : 0;
  const moved = ({ x, y }: Point): Point => ({ x: x - left + MARGIN, y: y + 2 * MARGIN });
  const corners = [...keys.keys()].map((name): [string, Point] => {
    const { x, y } = moved(centre(name));
    return [name, { x: x - STAGE_WIDTH / 2, y: y - STAGE_HEIGHT / 2 }];
  });
  return {
    width: Math.max(left, ...xs) - left + 2 * MARGIN,
    height: Math.max(0, ...centres.map(({ y }) => y + STAGE_HEIGHT / 2)) + 4 * MARGIN,
    places: new Map(corners.toSorted(([, one], [, other]) => one.y - other.y || one.x - other.x)),
    lines: routes.map(({ points, ...link }) => ({
      ...link,
      ...(link.kind === "need" ? drawnDown : drawnRound)(points.map(moved)),
    })),
  };
}

function linksOf(shapes: Shape[]): Link[] {
  const known = new Set(shapes.map(({ name }) => name));
  const needs = new Map(shapes.map((shape) => [shape.name, new Set(shape.needs.filter((each) => known.has(each)))]));
  const above = new Map([...known].map((name) => [name, new Set(stagesBefore({ stages: shapes }, name))]));
  const isInCycle = (name: string): boolean => above.get(name)?.has(name) ?? false;
  const links = [...needs].flatMap(([to, own]) =>
    [...own].map((from): Link => {
      const isImplied = !isInCycle(to) && [...own].some((other) => !isInCycle(other) && above.get(other)?.has(from));
      return { kind: isImplied || from === to ? "shortcut" : "need", from, to };
    }),
  );
  const loops = shapes.flatMap(({ name, loopsTo }): Link[] =>
    loopsTo !== undefined && known.has(loopsTo) ? [{ kind: "loop", from: name, to: loopsTo }] : [],
  );
  return [...links, ...loops];
}

/** Loops take the right side and shortcuts the left, each in a lane beyond all that it passes. */
function roundTheSide({ kind }: Link, from: Point, to: Point, centres: Point[], routes: Route[]): Point[] {
  const side = kind === "loop" ? 1 : -1;
  // A line leaves and enters at different heights, so that two at one stage stay apart.
  const [start, end] = [from.y - side * BEND, to.y + side * BEND];
  const [fromY, toY] = from.y === to.y ? [end, start] : [start, end];
  const [top, bottom] = [Math.min(fromY, toY), Math.max(fromY, toY)];
  const passed = [
    ...centres
      .filter(({ y }) => y + STAGE_HEIGHT / 2 >= top && y - STAGE_HEIGHT / 2 <= bottom)
      .map(({ x }) => side * x + STAGE_WIDTH / 2),
    ...routes
      .filter(({ points }) => points.some(({ y }) => y >= top) && points.some(({ y }) => y <= bottom))
      .flatMap(({ points }) => points.map(({ x }) => side * x)),
  ];
  const lane = side * (Math.max(...passed) + LANE + (kind === "loop" ? LABEL_REACH : 0));
  return [
    { x: from.x + (side * STAGE_WIDTH) / 2, y: fromY },
    { x: lane, y: fromY },
    { x: lane, y: toY },
    { x: to.x + (side * STAGE_WIDTH) / 2, y: toY },
  ];
}

/** From the centre of one stage to that of another: straight through each row, and curved between rows. */
function drawnDown(points: Point[]): Pick<Line, "path" | "middle"> {
  const [first, second] = points as [Point, Point];
  const half = (Math.sign(second.y - first.y) * STAGE_HEIGHT) / 2;
  const curves = points.slice(1).map(({ x, y }, at) => {
    const before = points[at] as Point;
    const between = (before.y + y) / 2;
    const through = at < points.length - 2 ? ` V${y + half}` : "";
    return `C${before.x},${between} ${x},${between} ${x},${y - half}${through}`;
  });
  return {
    path: `M${first.x},${first.y + half} ${curves.join(" ")}`,
    middle: { x: (first.x + second.x) / 2, y: (first.y + second.y) / 2 },
  };
}

function drawnRound(points: Point[]): Pick<Line, "path" | "middle"> {
  const [start, turn, back, end] = points as [Point, Point, Point, Point];
  const across = Math.sign(turn.x - start.x) * BEND;
  const along = Math.sign(back.y - turn.y) * BEND;
  return {
    path: [
      `M${start.x},${start.y} H${turn.x - across} Q${turn.x},${turn.y} ${turn.x},${turn.y + along}`,
      `V${back.y - along} Q${back.x},${back.y} ${back.x - across},${back.y} H${end.x}`,
    ].join(" "),
    middle: { x: turn.x, y: (turn.y + back.y) / 2 },
  };
}
