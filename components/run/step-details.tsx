import { FileDiff, Link2 } from "lucide-react";
import { useState, type ReactNode } from "react";
import { ContextLink } from "@/components/context/context-link";
import { ForkFromHere } from "@/components/control/fork-dialog";
import { Button, ButtonLink } from "@/components/ui/button";
import { Disclosure } from "@/components/ui/disclosure";
import { FirstFew } from "@/components/ui/first-few";
import { Facts } from "@/components/ui/page";
import { Code, Json, Prose } from "@/components/ui/text";
import { dateAndTime } from "@/components/ui/time";
import { formatDuration } from "@/server/receipt/figures";
import type { JournalEvent } from "@/server/run/events";
import type { Decision } from "@/server/run/rights";
import { DECIDED, decisionOf, describeUse, meteringsOf, timesOf } from "./step-figures";
import { changesFiles, copyLink, diffPath } from "./step-links";
import { seqOf, type Entry } from "./story";

/** The second level of a step: its figures, what can be done from it, and the events that it is made from. */
export function StepDetails({
  runId,
  entry,
  linked,
}: {
  runId: string;
  entry: Entry;
  /** The event that the address names, when it led here. */
  linked: JournalEvent | undefined;
}): ReactNode {
  const [copied, setCopied] = useState<string>();
  const { events } = entry;
  const began = events.find(({ seq }) => seq === seqOf(entry));
  const { tookMs, waitedMs } = timesOf(entry);
  const decision = decisionOf(entry);
  const meterings = meteringsOf(entry);
  // The story leaves some events out, and a long step lists only its first.
  const listed =
    linked && !events.slice(0, 10).includes(linked) ? [linked, ...events.filter((each) => each !== linked)] : events;
  return (
    <div data-details className="panel divide-y">
      <div className="grid grid-cols-1 gap-3 p-3">
        <Facts
          rows={{
            When: began && <time dateTime={began.at}>{dateAndTime(began.at)}</time>,
            Took: tookMs === undefined ? undefined : formatDuration(tookMs),
            Waited: waitedMs === undefined ? undefined : `${formatDuration(waitedMs)} for a person`,
            Policy: decision && (
              <>
                <DecidedBy decision={decision} />
                {decision.reason && <Prose text={decision.reason} className="text-muted" />}
              </>
            ),
            Model: meterings[0] && meterings.map((each, index) => <p key={index}>{describeUse(each)}</p>),
          }}
        />
        <div className="flex flex-wrap items-center gap-2">
          <Button icon={<Link2 />} onClick={() => void copyLink(runId, entry).then(setCopied)}>
            Copy link
          </Button>
          <ButtonLink href={diffPath(runId, entry)} prefetch={false}>
            <FileDiff /> {events.some(changesFiles) ? "Diff of this step" : "Diff so far"}
          </ButtonLink>
          <ContextLink events={events} />
          <ForkFromHere events={events} />
          <output className="text-xs text-muted">{copied}</output>
        </div>
      </div>
      {entry.kind === "call" && (
        <Disclosure summary={<span className="text-muted">Arguments as sent</span>}>
          <Json value={entry.call.args} />
        </Disclosure>
      )}
      {entry.kind === "raw" ? (
        <Json value={entry.event} />
      ) : (
        <FirstFew items={listed} noun="event">
          {(event) => (
            <Disclosure
              key={event.seq}
              summary={<EventLine event={event} />}
              startsOpen={event === linked && event !== began}
            >
              <Json value={event} />
            </Disclosure>
          )}
        </FirstFew>
      )}
    </div>
  );
}

export function EventLine({ event: { seq, type } }: { event: JournalEvent }): ReactNode {
  return (
    <span className="flex shrink-0 items-baseline gap-2">
      <span className="text-xs text-muted tabular-nums">Event {seq}</span> <Code text={type} />
    </span>
  );
}

export function DecidedBy({ decision: { outcome, rule, risk } }: { decision: Decision }): ReactNode {
  return (
    <span>
      {DECIDED[outcome]} <Code text={rule} className="text-ink" /> · risk: {risk}
    </span>
  );
}
