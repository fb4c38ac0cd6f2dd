import { defaultRangeExtractor, useWindowVirtualizer, type Range, type VirtualItem } from "@tanstack/react-virtual";
import { clsx } from "clsx";
import {
  useCallback,
  useEffect,
  useEffectEvent,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
  type ReactNode,
  type RefObject,
} from "react";
import type { Row } from "./filters";
import type { Chapter, Entry } from "./story";

/** Up to here every row is drawn, so that the browser's own search, printing and screen readers have them all. */
const ALL_DRAWN = 150;
const OVERSCAN = 6;
const ESTIMATED_PX = 46;
/** Room for the bars that stick to the window's edges. */
const EDGE_PX = { top: 140, bottom: 72 };

/** The current step. A new object with `align` asks to scroll there and take the focus. */
export interface Cursor {
  entry: Entry;
  align?: "auto" | "start";
}

interface Props {
  rows: Row[];
  /** Another value whenever the rows are chosen by other filters. */
  chosenBy: unknown;
  cursor: Cursor | undefined;
  /** Drawn wherever the window is, so that what a person opened or typed in them lasts. */
  kept: Entry[];
  onFocus(entry: Entry): void;
  children(entry: Entry, isLast: boolean): ReactNode;
}

/** Draws only the rows near the window. They stay in the page's flow, with margins in place of those left out. */
export function VirtualRows({ rows, chosenBy, cursor, kept, onFocus, children }: Props): ReactNode {
  const list = useRef<HTMLDivElement>(null);
  const top = useTopOf(list);
  const keptIndexes = useMemo(() => kept.map((entry) => rows.indexOf(entry)).filter((at) => at !== -1), [kept, rows]);
  // The pages are built without the React Compiler, which is what this rule speaks for.
  // oxlint-disable-next-line react/incompatible-library
  const virtualizer = useWindowVirtualizer({
    count: rows.length,
    estimateSize: () => ESTIMATED_PX,
    getItemKey: useCallback((index: number) => rows[index]?.key ?? index, [rows]),
    rangeExtractor: useCallback(
      (range: Range) => {
        if (range.count <= ALL_DRAWN) return Array.from({ length: range.count }, (_, index) => index);
        return [...new Set([...defaultRangeExtractor(range), ...keptIndexes])].toSorted((a, b) => a - b);
      },
      [keptIndexes],
    ),
    overscan: OVERSCAN,
    scrollMargin: top,
    scrollPaddingStart: EDGE_PX.top,
    scrollPaddingEnd: EDGE_PX.bottom,
  });

  const show = useEffectEvent((align: "auto" | "start", takesFocus: boolean): void => {
    const index = cursor ? rows.indexOf(cursor.entry) : -1;
    if (index === -1) return void (!takesFocus && scrollY > top && scrollTo(0, top - EDGE_PX.top));
    const element = list.current?.querySelector<HTMLElement>(`[data-index="${index}"]`);
    const isTall = (element?.offsetHeight ?? 0) > innerHeight - EDGE_PX.top - EDGE_PX.bottom;
    virtualizer.scrollToIndex(index, { align: isTall ? "start" : align });
    if (takesFocus) element?.focus({ preventScroll: true });
  });
  useEffect(() => {
    if (cursor?.align) show(cursor.align, true);
  }, [cursor]);
  const shownFor = useRef(chosenBy);
  useEffect(() => {
    if (shownFor.current !== chosenBy) show("start", false);
    shownFor.current = chosenBy;
  }, [chosenBy]);

  const items = virtualizer.getVirtualItems();
  const placing = (item: VirtualItem): object => ({
    ref: virtualizer.measureElement,
    "data-index": item.index,
    style: { marginTop: item.start - (items[items.indexOf(item) - 1]?.end ?? top) },
  });
  return (
    <div
      ref={list}
      className="flow-root"
      style={{ paddingBottom: virtualizer.getTotalSize() - ((items.at(-1)?.end ?? top) - top) }}
    >
      {byChapter(items, rows).map(({ chapter, heading, steps }) => (
        <section key={chapter.key} aria-label={chapter.title}>
          {heading && (
            <h2 {...placing(heading)} className="pt-4 pb-1.5 text-xs leading-5 font-semibold tracking-wider uppercase">
              {chapter.title}
            </h2>
          )}
          <ol>
            {steps.map(([item, entry]) => (
              // oxlint-disable-next-line jsx-a11y/no-noninteractive-element-interactions
              <li
                key={entry.key}
                {...placing(item)}
                tabIndex={-1}
                aria-current={entry === cursor?.entry || undefined}
                onFocus={() => onFocus(entry)}
                className={clsx(
                  "-mx-2 rounded-md px-2 py-1 outline-none",
                  entry === cursor?.entry && "bg-sunken shadow-[inset_2px_0_var(--color-accent)]",
                )}
              >
                {children(entry, (rows[item.index + 1]?.kind ?? "chapter") === "chapter")}
              </li>
            ))}
          </ol>
        </section>
      ))}
    </div>
  );
}

/** The indexes of the rows that the window shows, from its top. */
export function rowsInSight(): number[] {
  const edge = document.querySelector("search")?.getBoundingClientRect().bottom ?? 0;
  return [...document.querySelectorAll<HTMLElement>("li[data-index]")].flatMap((row) => {
    const { top, bottom } = row.getBoundingClientRect();
    return bottom > edge && top < innerHeight ? [Number(row.dataset.index)] : [];
  });
}

interface Drawn {
  chapter: Chapter;
  heading?: VirtualItem;
  steps: [VirtualItem, Entry][];
}

function byChapter(items: VirtualItem[], rows: Row[]): Drawn[] {
  const drawn = new Map<Chapter, Drawn>();
  for (const item of items) {
    const row = rows[item.index]!;
    const chapter = row.kind === "chapter" ? row : row.chapter;
    const group = drawn.get(chapter) ?? { chapter, steps: [] };
    drawn.set(chapter, group);
    if (row.kind === "chapter") group.heading = item;
    else group.steps.push([item, row]);
  }
  return [...drawn.values()];
}

/** How far down the page the list begins. When something above it grows out of sight, the window keeps its rows. */
function useTopOf(list: RefObject<HTMLElement | null>): number {
  const [top, setTop] = useState(0);
  useLayoutEffect(() => {
    let known: number | undefined;
    const measure = (): void => {
      const now = Math.round((list.current?.getBoundingClientRect().top ?? 0) + scrollY);
      if (known !== undefined && now !== known && scrollY > known) scrollBy(0, now - known);
      setTop((known = now));
    };
    const observer = new ResizeObserver(measure);
    observer.observe(document.body);
    measure();
    return () => observer.disconnect();
  }, [list]);
  return top;
}
