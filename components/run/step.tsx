import { clsx } from "clsx";
import { Braces } from "lucide-react";
import { createContext, use, useState, type Context, type ReactNode } from "react";
import { ContextLink } from "@/components/context/context-link";
import { ForkFromHere } from "@/components/control/fork-dialog";
import type { Status } from "@/components/ui/badge";
import { Json, Prose } from "@/components/ui/text";
import { clockTime } from "@/components/ui/time";
import { TONE_TEXT, type Tone } from "@/components/ui/tone";
import type { JournalEvent } from "@/server/run/events";

/** True around the steps that a subagent took. */
export const BySubagent: Context<boolean> = createContext(false);

/** One stop on the trace's line, with its raw events a click away. */
export function Step({
  icon: Icon,
  tone = "neutral",
  events,
  children,
}: {
  icon: Status["icon"];
  tone?: Tone;
  events: JournalEvent[];
  children: ReactNode;
}): ReactNode {
  const [raw, setRaw] = useState(false);
  const [first] = events;
  const bySubagent = use(BySubagent);
  return (
    <li
      data-subagent={bySubagent || undefined}
      className={clsx(
        "group relative grid grid-cols-[1rem_minmax(0,1fr)_1.5rem] items-start gap-x-1.5 pb-2 sm:grid-cols-[1rem_minmax(0,1fr)_4.5rem] sm:gap-x-2.5",
        bySubagent && "ml-[7px] border-l-2 border-accent/40 pl-2.5 sm:pl-5",
      )}
    >
      {!bySubagent && <span aria-hidden className="absolute top-8 -bottom-1 left-[7.5px] border-l group-last:hidden" />}
      <Icon className={clsx("mt-2.75", TONE_TEXT[tone])} />
      <div className="grid grid-cols-1 gap-2">
        {bySubagent && <span className="sr-only">By a subagent:</span>}
        {children}
        {raw && (
          <div className="panel divide-y">
            {events.map((event) => (
              <Json key={event.seq} value={event} />
            ))}
          </div>
        )}
      </div>
      <div className="mt-1.75 flex flex-col sm:flex-row-reverse">
        <button
          type="button"
          aria-label="Raw JSON"
          aria-expanded={raw}
          title={first && `Raw JSON, from event ${first.seq} at ${clockTime(first.at)}`}
          onClick={() => setRaw(!raw)}
          className={clsx(
            "grid size-6 place-items-center rounded text-muted group-hover:opacity-100 hover:bg-wash focus-visible:opacity-100",
            raw ? "bg-wash" : "opacity-40",
          )}
        >
          <Braces className="size-3.5" />
        </button>
        <ContextLink events={events} />
        <ForkFromHere events={events} />
      </div>
    </li>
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
