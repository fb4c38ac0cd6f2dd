import { SearchX } from "lucide-react";
import { useRouter, useSearchParams } from "next/navigation";
import { useCallback, useMemo, useRef, useState, type ReactNode } from "react";
import { TracedRun } from "@/components/context/context-link";
import { Forkable } from "@/components/control/fork-dialog";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { countIn } from "@/components/ui/query";
import { Empty } from "@/components/ui/states";
import { pendingApprovals, type RunState } from "@/server/run/state";
import type { Activity } from "./activity";
import { ActivityBar } from "./activity-bar";
import { EntryStep } from "./entry-step";
import { filtersIn, sieveOf, type Row } from "./filters";
import type { RunRecord } from "./run-record";
import { patternOf } from "./search";
import { copyLink, diffPath } from "./step-links";
import { seqOf, type Entry } from "./story";
import { TimelineChart } from "./timeline-chart";
import { clearFilters, TraceToolbar } from "./trace-toolbar";
import { useHighlight } from "./use-highlight";
import { useTraceKeys } from "./use-trace-keys";
import { VirtualRows, type Cursor } from "./virtual-rows";

const KEPT_STEPS = 20;

interface Props {
  record: RunRecord;
  run: RunState;
  loadingUpTo: number | undefined;
  activity: Activity;
  /** What stands between the last step and the bar at the foot. */
  children: ReactNode;
}

/** The timeline and the steps, with what a person has chosen of them: filters, the current step and the open ones. */
export function Trace({ record, run, loadingUpTo, activity, children }: Props): ReactNode {
  const { story, timeline, events } = record;
  const router = useRouter();
  const query = useSearchParams();
  const filters = filtersIn(query);
  const { q, show, attempt } = filters;
  const sieve = useMemo(() => sieveOf({ q, show, attempt }), [q, show, attempt]);
  // The story grows in place, and a new `run` is the sign of that.
  // oxlint-disable-next-line react/exhaustive-deps
  const rows = useMemo(() => sieve(story.chapters), [sieve, story, run]);
  const [pattern, everywhere] = useMemo(() => (q ? [patternOf(q), patternOf(q, "g")] : []), [q]);
  const steps = useRef<HTMLDivElement>(null);
  useHighlight(steps, everywhere);

  const [{ cursor, kept }, setPlace] = useState<{ cursor?: Cursor; kept: Entry[] }>({ kept: [] });
  const [opened, setOpened] = useState<ReadonlySet<Entry>>(new Set());
  const [said, setSaid] = useState<{ text: string; about: Entry }>();
  const moveTo = (entry: Entry, align?: Cursor["align"]): void =>
    setPlace((place) =>
      place.cursor?.entry === entry && !align
        ? place
        : {
            cursor: { entry, align },
            kept: [...place.kept.filter((each) => each !== entry), entry].slice(-KEPT_STEPS),
          },
    );
  const toggle = useCallback(
    (entry: Entry) =>
      setOpened((before) => {
        const after = new Set(before);
        if (!after.delete(entry)) after.add(entry);
        return after;
      }),
    [],
  );
  const reveal = (entry: Entry | undefined): void => {
    if (!entry) return;
    if (!rows.includes(entry)) clearFilters();
    moveTo(entry, "start");
  };

  const entryAt = (seq: number): Entry | undefined => (show === "events" ? story.rawEntryAt(seq) : story.entryAt(seq));
  const linkedSeq = countIn(query, "event");
  const linkedEntry = linkedSeq === undefined ? undefined : entryAt(linkedSeq);
  const [followedSeq, setFollowedSeq] = useState<number>();
  if (linkedEntry && linkedSeq !== followedSeq) {
    setFollowedSeq(linkedSeq);
    setOpened(new Set(opened).add(linkedEntry));
    moveTo(linkedEntry, linkedEntry === cursor?.entry ? undefined : "start");
  }

  // The current step keeps its place between the story and the raw events.
  if (cursor && (cursor.entry.kind === "raw") !== (show === "events")) moveTo(entryAt(seqOf(cursor.entry))!);

  const isFiltered = Boolean(q || show || attempt);
  useTraceKeys(rows, cursor?.entry, {
    goTo: moveTo,
    toggle,
    copyLink: (about) => void copyLink(run.runId, about).then((text) => setSaid({ text, about })),
    showDiff: (entry) => router.push(diffPath(run.runId, entry)),
    clear: isFiltered ? clearFilters : undefined,
  });

  const isLive = !run.finished && loadingUpTo === undefined;
  const latest = story.chapters.at(-1)?.entries.at(-1);
  const [asked] = pendingApprovals(run);
  return (
    <>
      <TimelineChart
        timeline={timeline}
        isWorking={isLive && activity.status === "running"}
        onGo={(seq) => reveal(rows.includes(entryAt(seq) as Row) ? entryAt(seq) : story.entryAt(seq))}
      />
      {linkedSeq !== undefined && !linkedEntry && loadingUpTo === undefined && (
        <Notice tone="warn">
          The link names event {linkedSeq}, and this run has the events 1 to {events.length}.
        </Notice>
      )}
      <div className="-mt-2">
        <TraceToolbar
          filters={filters}
          attempts={run.attempt}
          tally={tallyOf(rows, record, { isFiltered, isRaw: show === "events", loadingUpTo })}
          isLoading={loadingUpTo !== undefined}
          said={said?.about === cursor?.entry ? said?.text : undefined}
        />
        <Forkable value={run.rollback || run.trial || run.parent || run.workflow ? undefined : run.runId}>
          <TracedRun value={run.runId}>
            <div ref={steps}>
              <VirtualRows rows={rows} chosenBy={sieve} cursor={cursor} kept={kept} onFocus={moveTo}>
                {(entry, isLast) => (
                  <EntryStep
                    entry={entry}
                    size={entry.events.length}
                    run={run}
                    live={isLive && (entry === latest || mayWait(entry))}
                    isLast={isLast}
                    isOpen={opened.has(entry)}
                    linked={entry === linkedEntry ? events[(linkedSeq ?? 0) - 1] : undefined}
                    pattern={pattern}
                    toggle={toggle}
                  />
                )}
              </VirtualRows>
            </div>
          </TracedRun>
        </Forkable>
        {rows.length === 0 && loadingUpTo === undefined && (
          <div className="mt-4">
            <Empty
              icon={SearchX}
              title="No step matches"
              action={<Button onClick={clearFilters}>Show all steps</Button>}
            >
              A search looks through words, arguments, output and checks, also where they are folded.
            </Empty>
          </div>
        )}
      </div>
      {children}
      {isLive && (
        <ActivityBar run={run} activity={activity} onShowAsked={asked && (() => reveal(story.entryAsking(asked.id)))} />
      )}
    </>
  );
}

/** A call or a question stays open while later steps come. */
function mayWait({ kind, events }: Entry): boolean {
  return kind === "call" || events[0]?.type === "approval.requested";
}

function tallyOf(
  rows: Row[],
  { story, events }: RunRecord,
  { isFiltered, isRaw, loadingUpTo }: { isFiltered: boolean; isRaw: boolean; loadingUpTo: number | undefined },
): string {
  const figure = (count: number): string => count.toLocaleString("en");
  if (loadingUpTo !== undefined) return `Loading ${figure(events.length)} of ${figure(loadingUpTo)} events`;
  const all = isRaw ? events.length : story.chapters.reduce((sum, { entries }) => sum + entries.length, 0);
  const shown = isFiltered ? rows.reduce((sum, { kind }) => sum + Number(kind !== "chapter"), 0) : all;
  return `${shown === all ? "" : `${figure(shown)} of `}${figure(all)} ${isRaw ? "event" : "step"}${all === 1 ? "" : "s"}`;
}
