import { clsx } from "clsx";
import type { MouseEvent, ReactNode } from "react";
import { endOf, ROLE } from "@/components/children/standings";
import { FirstFew } from "@/components/ui/first-few";
import { Section } from "@/components/ui/page";
import { RUN_STATUS, VERDICT } from "@/components/ui/statuses";
import { TONE_TEXT } from "@/components/ui/tone";
import { oneLine } from "@/server/base/visible";
import { counted, formatDuration } from "@/server/receipt/figures";
import type { Verdict } from "@/server/run/records";
import type { Lane, Span, Timeline } from "./timeline";

/** Marks that would be drawn closer than this share of the width are drawn as one. */
const MARK_SHARE = 1 / 100;

const WORK = "bg-accent/35";
const PROBLEM = "w-0.5 bg-bad";
const WAIT = "size-2 rotate-45 bg-warn ring-1 ring-panel";
const FILL: Record<Verdict, string> = {
  verified: "bg-good",
  unverified: "bg-warn",
  failed: "bg-bad",
  stopped: "bg-muted",
};

/** The start, each attempt and each child on one clock. A click on a bar goes to the step at that time. */
export function TimelineChart({
  timeline,
  isWorking,
  onGo,
}: {
  timeline: Timeline;
  isWorking: boolean;
  onGo(seq: number): void;
}): ReactNode {
  return (
    <Section title="Timeline" note={`${formatDuration(timeline.length)} of work`}>
      <div className="panel py-1">
        <FirstFew items={timeline.lanes} noun="lane">
          {(lane) => <LaneRow key={lane.seq} lane={lane} timeline={timeline} isWorking={isWorking} onGo={onGo} />}
        </FirstFew>
      </div>
      <p aria-hidden className="mt-1.5 flex flex-wrap items-center justify-end gap-x-1.5 text-xs text-muted *:ml-2">
        <span className={`h-2 w-3 rounded-xs ${WORK}`} /> work
        <span className="h-2 w-3 rounded-xs bg-linear-to-r from-good from-50% to-bad to-50% opacity-70" /> verification
        <span className={`h-3 ${PROBLEM}`} /> problem
        <span className={WAIT} /> wait for a person
      </p>
    </Section>
  );
}

function LaneRow({
  lane,
  timeline,
  isWorking,
  onGo,
}: {
  lane: Lane;
  timeline: Timeline;
  isWorking: boolean;
  onGo(seq: number): void;
}): ReactNode {
  const { seq, label, role, from, to, verdict, verifications, problems, waits } = lane;
  const length = Math.max(timeline.length, 1);
  const isAtWork = isWorking && timeline.isAtWork(lane);
  const status = isAtWork ? RUN_STATUS.running : verdict && endOf(role, verdict);
  const name = `${role ? `${ROLE[role].label} ` : ""}${oneLine(label)}`;
  const facts = [
    formatDuration(to - from),
    ...(status ? [status.label] : []),
    ...(problems.length > 0 ? [counted(problems.length, "problem")] : []),
    ...(waits.length > 0 ? [`${counted(waits.length, "wait")} for a person`] : []),
  ].join(", ");

  // A bar at the very end keeps its least width inside the track.
  const leftOf = (ms: number): string => `min(${(100 * ms) / length}%, 100% - 3px)`;
  const placeOf = (span: Span): object => ({
    left: leftOf(span.from),
    width: `${(100 * (span.to - span.from)) / length}%`,
  });
  const marksOf = (times: number[]): number[] => [
    ...new Map(times.map((ms) => [Math.round(ms / length / MARK_SHARE), ms])).values(),
  ];
  const go = ({ currentTarget, clientX, detail }: MouseEvent): void => {
    const track = currentTarget.querySelector("[data-track]")!.getBoundingClientRect();
    const ms = ((clientX - track.left) / track.width) * length;
    onGo(detail > 0 && !role && ms > from && ms < to ? timeline.seqAt(ms) : seq);
  };
  return (
    <button
      type="button"
      aria-label={`Go to ${name}: ${facts}`}
      title={`${name}: ${facts}`}
      onClick={go}
      className="grid h-8 w-full grid-cols-[5rem_minmax(0,1fr)_4.5rem_0.875rem] items-center gap-x-2 px-3 text-left text-xs -outline-offset-2 hover:bg-wash/60 sm:h-6.5 sm:grid-cols-[8rem_minmax(0,1fr)_4.5rem_5.75rem]"
    >
      <span className={clsx("truncate", role ? "ml-1 border-l pl-2 text-muted" : "font-medium")}>{oneLine(label)}</span>
      <span data-track className="relative h-2.5 *:absolute">
        <span className="inset-x-0 top-1/2 border-t" />
        <span
          className={clsx("inset-y-0 min-w-0.75 rounded-xs", role ? "bg-line-strong" : WORK)}
          style={placeOf(lane)}
        />
        {verifications.map((span, index) => (
          <span
            key={index}
            title={`Verification${span.verdict ? `: ${VERDICT[span.verdict].label}` : ""}`}
            className={clsx(
              "inset-y-0 min-w-0.75 rounded-xs opacity-70",
              span.verdict ? FILL[span.verdict] : "bg-accent",
            )}
            style={placeOf(span)}
          />
        ))}
        {marksOf(problems).map((ms) => (
          <span key={ms} title="A problem" className={`-inset-y-0.5 ${PROBLEM}`} style={{ left: leftOf(ms) }} />
        ))}
        {marksOf(waits).map((ms) => (
          <span key={ms} title="Waited for a person" className={`top-px -ml-1 ${WAIT}`} style={{ left: leftOf(ms) }} />
        ))}
      </span>
      <span className="text-right whitespace-nowrap text-muted tabular-nums">{formatDuration(to - from)}</span>
      {status && (
        <span className={clsx("flex items-center gap-1 font-medium whitespace-nowrap", TONE_TEXT[status.tone])}>
          <status.icon className="size-3.5" />
          <span className="max-sm:hidden">{status.label}</span>
        </span>
      )}
    </button>
  );
}
