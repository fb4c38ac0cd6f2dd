import { useKeys } from "@/components/ui/keys";
import { hasProblem, type Row } from "./filters";
import type { Entry } from "./story";
import { rowsInSight } from "./virtual-rows";

export const TRACE_KEYS: Record<string, string> = {
  "j k": "Next and previous step",
  "n p": "Next and previous problem",
  "] [": "Next and previous attempt",
  "g G": "First and last step",
  Enter: "Open or close the step's details",
  c: "Copy a link to the step",
  d: "The diff at the step",
  "/": "Search",
  Esc: "Clear the search and the filters, and stay at the step",
};

interface TraceActions {
  goTo(entry: Entry, align: "auto" | "start"): void;
  toggle(entry: Entry): void;
  copyLink(entry: Entry): void;
  showDiff(entry: Entry): void;
  clear: (() => void) | undefined;
}

/** Moves go on from the current step, or from the top of the window once that step is scrolled out of sight. */
export function useTraceKeys(rows: Row[], current: Entry | undefined, actions: TraceActions): void {
  const move = (step: 1 | -1, fits: (entry: Entry, index: number) => boolean, align: "auto" | "start") => (): void => {
    const inSight = rowsInSight();
    const place = current ? rows.indexOf(current) : -1;
    const from = place !== -1 && (inSight.includes(place) || inSight.length === 0) ? place + step : (inSight[0] ?? 0);
    for (let index = from, row = rows[index]; row; row = rows[(index += step)])
      if (row.kind !== "chapter" && fits(row, index)) return actions.goTo(row, align);
  };
  const goToEnd = (row: Row | undefined): void => void (row && row.kind !== "chapter" && actions.goTo(row, "start"));
  const isStep = ({ kind }: Row): boolean => kind !== "chapter";
  const opensChapter = (_: Entry, index: number): boolean => rows[index - 1]?.kind === "chapter";
  const withCurrent = (act: (entry: Entry) => void): (() => void) | undefined => current && (() => act(current));
  useKeys({
    j: move(1, isStep, "auto"),
    k: move(-1, isStep, "auto"),
    n: move(1, hasProblem, "start"),
    p: move(-1, hasProblem, "start"),
    "]": move(1, opensChapter, "start"),
    "[": move(-1, opensChapter, "start"),
    g: () => goToEnd(rows.find(isStep)),
    G: () => goToEnd(rows.findLast(isStep)),
    Enter: withCurrent(actions.toggle),
    c: withCurrent(actions.copyLink),
    d: withCurrent(actions.showDiff),
    Escape: actions.clear,
  });
}
