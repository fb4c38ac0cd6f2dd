import { clsx } from "clsx";
import type { ReactNode } from "react";
import type { Outputs } from "@/components/api/outputs";
import { TimeAgo } from "@/components/ui/time";
import { oneLine } from "@/server/base/visible";

const COLUMNS = [
  ["running", "Running", "a worker has it"],
  ["due", "Due", "it needs a worker now"],
  ["deferred", "Deferred", "it waits for a retry, its children or a remote agent"],
  ["waiting", "Waiting", "it needs a person, or room under a cap"],
  ["paused", "Paused", "someone paused it"],
] as const;

export function QueueList({ queues }: Pick<Outputs["workers"]["status"], "queues">): ReactNode {
  if (queues.length === 0) return <p className="panel px-4 py-3 text-sm text-muted">Every run has finished.</p>;
  return (
    <>
      <ul className="panel divide-y">
        {queues.map((queue) => (
          <li key={queue.projectId} className="grid items-center gap-2 px-4 py-3 sm:grid-cols-[minmax(0,1fr)_22rem]">
            <div className="min-w-0">
              <h3 className="truncate font-medium">{oneLine(queue.name)}</h3>
              <p className="text-xs text-muted">
                {queue.concurrency !== null && `At most ${queue.concurrency} at once. `}
                {queue.dueSince && (
                  <>
                    The first in line came due <TimeAgo at={queue.dueSince} />.
                  </>
                )}
              </p>
            </div>
            <dl className="grid grid-cols-5 gap-1 sm:text-right">
              {COLUMNS.map(([state, label]) => (
                <div key={state}>
                  <dt className="text-xs text-muted">{label}</dt>
                  <dd className={clsx("tabular-nums", queue[state] > 0 ? "font-semibold" : "text-muted")}>
                    {queue[state]}
                  </dd>
                </div>
              ))}
            </dl>
          </li>
        ))}
      </ul>
      <p className="mt-2 text-xs text-muted">{COLUMNS.map(([, label, means]) => `${label}: ${means}.`).join(" ")}</p>
    </>
  );
}
