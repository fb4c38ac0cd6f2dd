import { FileDiff, Globe } from "lucide-react";
import type { ReactNode } from "react";
import { ChangeName } from "@/components/diff/patch-view";
import { Code } from "@/components/ui/text";
import { oneLine } from "@/server/base/visible";
import { counted } from "@/server/receipt/figures";
import type { JournalEvent } from "@/server/run/events";

const MAX_FILES_LISTED = 8;

/** The files that a step changed and the hosts that it asked for. */
export function TracesLeft({ events }: { events: JournalEvent[] }): ReactNode {
  const changed = events.filter((event) => event.type === "workspace.changed");
  const changes = changed.flatMap((event) => event.changes).slice(0, MAX_FILES_LISTED);
  const unlisted = changed.reduce((sum, { total }) => sum + total, 0) - changes.length;
  const visits = events.flatMap((event) => (event.type === "network.visited" ? event.visits : []));
  if (changes.length + visits.length === 0) return null;
  return (
    <ul className="grid gap-0.5 px-3 text-xs leading-5">
      {changes.map((change, index) => (
        <li key={index} className="flex gap-2">
          <FileDiff className="mt-0.75 size-3.5 text-muted" />
          <span>
            <ChangeName {...change} />
          </span>
        </li>
      ))}
      {unlisted > 0 && <li className="pl-5.5 text-muted">and {counted(unlisted, "more file")}</li>}
      {visits.map(({ host, allowed, reason }, index) => (
        <li key={index} className={`flex gap-2 ${allowed ? "text-muted" : "text-warn"}`}>
          <Globe className="mt-0.75 size-3.5" />
          <span>
            {allowed ? "Reached" : "Refused"} <Code text={host} /> {reason && oneLine(reason)}
          </span>
        </li>
      ))}
    </ul>
  );
}
