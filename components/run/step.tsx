import { clsx } from "clsx";
import { ChevronsDownUp, ChevronsUpDown } from "lucide-react";
import { createContext, use, type Context, type ReactNode } from "react";
import type { Status } from "@/components/ui/badge";
import { setQuery } from "@/components/ui/query";
import { Prose } from "@/components/ui/text";
import { clockTime } from "@/components/ui/time";
import { TONE_TEXT, type Tone } from "@/components/ui/tone";
import type { JournalEvent } from "@/server/run/events";
import type { Match } from "./search";
import { StepDetails } from "./step-details";
import { eventPath } from "./step-links";
import { seqOf, type Entry } from "./story";

export interface Place {
  runId: string;
  entry: Entry;
  isLast: boolean;
  /** Its details are shown. */
  isOpen: boolean;
  linked: JournalEvent | undefined;
  /** Where the search found it, when its own line does not show that. */
  match: Match | undefined;
  toggle(entry: Entry): void;
}

/** Where the step that is being drawn stands in the trace. */
export const StepPlace: Context<Place | undefined> = createContext<Place | undefined>(undefined);

/** One stop on the trace's line, with its details a click away. */
export function Step({
  icon: Icon,
  tone = "neutral",
  children,
}: {
  icon: Status["icon"];
  tone?: Tone;
  children: ReactNode;
}): ReactNode {
  const place = use(StepPlace);
  if (!place) throw new Error("A step is drawn only in a trace.");
  const { runId, entry, isLast, isOpen, linked, match, toggle } = place;
  const { bySubagent, events } = entry;
  const seq = seqOf(entry);
  const at = events.find((event) => event.seq === seq)?.at;
  const Toggle = isOpen ? ChevronsDownUp : ChevronsUpDown;
  return (
    <div
      data-subagent={bySubagent || undefined}
      className={clsx(
        "relative grid grid-cols-[1rem_minmax(0,1fr)_auto] items-start gap-x-1.5 sm:gap-x-2.5",
        bySubagent && "ml-[7px] border-l-2 border-accent/40 pl-2.5 sm:pl-5",
      )}
    >
      {!bySubagent && !isLast && <span aria-hidden className="absolute top-8 -bottom-3 left-[7.5px] border-l" />}
      <Icon className={clsx("mt-2.75", TONE_TEXT[tone])} />
      <div className="grid grid-cols-1 gap-2">
        {bySubagent && <span className="sr-only">By a subagent:</span>}
        {children}
        {match && (
          <p className="-mt-1 truncate px-3 font-mono text-xs leading-5 text-muted">
            {match.before}
            <mark className="bg-found text-ink">{match.found}</mark>
            {match.after}
          </p>
        )}
        {isOpen && <StepDetails runId={runId} entry={entry} linked={linked} />}
      </div>
      <div className="mt-0.75 flex items-center text-muted">
        <a
          href={eventPath(runId, seq, entry.kind === "raw")}
          title={`A link to event ${seq}`}
          tabIndex={-1}
          onClick={(click) => {
            if (click.ctrlKey || click.metaKey || click.shiftKey) return;
            click.preventDefault();
            setQuery({ event: seq }, "replace");
          }}
          className="py-1 pr-1 text-xs tabular-nums hover:text-accent hover:underline max-sm:hidden"
        >
          {at && clockTime(at)}
        </a>
        <button
          type="button"
          aria-label="Details"
          title="Details"
          aria-expanded={isOpen}
          onClick={() => toggle(entry)}
          className={clsx("grid h-8 w-7 place-items-center rounded hover:bg-wash hover:text-ink", isOpen && "bg-wash")}
        >
          <Toggle className="size-3.5" />
        </button>
      </div>
    </div>
  );
}

/** Text that lines up with a step's icon. */
export function StepText({ children }: { children: ReactNode }): ReactNode {
  return <div className="grid grid-cols-1 gap-1 pt-2.25 pb-1 text-sm">{children}</div>;
}

export function Titled({ title, text }: { title: string; text?: string }): ReactNode {
  return (
    <StepText>
      <p className="font-medium">{title}</p>
      {text && <Prose text={text} className="text-muted" />}
    </StepText>
  );
}
