import type { ReactNode } from "react";
import { Disclosure } from "@/components/ui/disclosure";
import { Code, Json, Prose } from "@/components/ui/text";
import { oneLine } from "@/server/base/visible";
import { formatDuration } from "@/server/receipt/figures";
import { subjectOf, textOf, writtenCalls } from "@/server/run/calls";
import type { EventOf } from "@/server/run/events";

const MAX_CALL_CHARACTERS = 200;

/** What the judge said and asked for. A `rule` call here is only a proposal: Belay may have refused its quotes. */
export function JudgeReplies({ events }: { events: EventOf<"judge.replied">[] }): ReactNode {
  if (events.length === 0) return null;
  const summary = (
    <>
      <span className="grow">
        <span className="mr-1 font-medium">Judge</span>{" "}
        <span className="text-xs text-muted">{events.length === 1 ? "1 reply" : `${events.length} replies`}</span>
      </span>
      <span className="shrink-0 text-xs text-muted tabular-nums">
        {formatDuration(events.reduce((sum, { durationMs }) => sum + durationMs, 0))}
      </span>
    </>
  );
  return (
    <Disclosure summary={summary}>
      {events.map(({ seq, reply }) => {
        const calls = writtenCalls(reply);
        const text = textOf(reply).trim() || (calls.length === 0 && "The reply was empty.");
        return (
          <div key={seq} className="pl-5.5">
            {text && <Prose text={text} className="px-3 py-2 text-sm" />}
            {calls.map(({ name, args }, index) => (
              <Disclosure
                key={index}
                summary={<Code text={oneLine(`${name} ${subjectOf(args)}`, MAX_CALL_CHARACTERS)} />}
              >
                <Json value={args} />
              </Disclosure>
            ))}
          </div>
        );
      })}
    </Disclosure>
  );
}
