import { CircleCheck, CircleX, TriangleAlert } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { Badge, type Status } from "@/components/ui/badge";
import { Notice } from "@/components/ui/notice";
import { Code } from "@/components/ui/text";
import { TimeAgo } from "@/components/ui/time";
import type { WorkerView } from "@/server/api/routers/workers";
import { oneLine } from "@/server/base/visible";
import { counted } from "@/server/receipt/figures";

const STATES: Record<WorkerView["state"], Status & { means?: string }> = {
  up: { label: "Up", tone: "good", icon: CircleCheck },
  silent: { label: "Silent", tone: "warn", icon: TriangleAlert, means: "It is connected, and may be frozen." },
  lost: {
    label: "Lost",
    tone: "bad",
    icon: CircleX,
    means: "It ended without stopping, or cannot reach the database.",
  },
};

export function WorkerRow({ worker }: { worker: WorkerView }): ReactNode {
  const { id, state, version, slots, busy, runs, queue, sandbox, machine, startedAt, seenAt } = worker;
  const { means, ...status } = STATES[state];
  const facts = [
    ...(machine
      ? [`${oneLine(machine.host)}, process ${machine.pid}`, `${Math.round(machine.memoryBytes / 2 ** 20)} MiB`]
      : []),
    `Belay ${version}`,
    `queue on ${queue.on === "redis" ? "Redis" : "Postgres"}`,
    sandbox.isolated ? sandbox.driver : "no sandbox",
  ];
  return (
    <li className="grid grid-cols-1 gap-2 px-4 py-3 text-sm">
      <div className="flex flex-wrap items-center gap-x-2.5 gap-y-1">
        <Badge {...status} />
        <Code text={id} className="font-medium" />
        {state === "up" && (
          <span className="flex items-center gap-2 tabular-nums max-sm:w-full sm:ml-auto">
            <span aria-hidden className="h-1.5 w-24 overflow-clip rounded-full bg-wash max-sm:grow">
              <span className="block h-full bg-accent-solid" style={{ width: `${(100 * busy) / slots}%` }} />
            </span>
            {busy} of {counted(slots, "slot")} in use
          </span>
        )}
      </div>
      <p className="text-xs text-muted">
        {facts.join(" · ")} · started <TimeAgo at={startedAt} />
      </p>
      {means && (
        <p className="text-muted">
          {means} It was last seen <TimeAgo at={seenAt} />. Other workers take its runs.
        </p>
      )}
      {state === "up" && !queue.ok && <Notice tone="warn">The queue does not answer it.</Notice>}
      {state === "up" && !sandbox.ok && (
        <Notice tone="warn">It cannot start a sandbox. {oneLine(machine?.sandboxProblem ?? "")}</Notice>
      )}
      {busy > 0 && (
        <ul aria-label="Runs in hand" className="grid grid-cols-1 gap-1">
          {runs.map(({ runId, name, since }) => (
            <li key={runId} className="flex items-baseline gap-2">
              <Link href={`/runs/${runId}`} prefetch={false} className="link truncate">
                {oneLine(name)}
              </Link>
              <span className="shrink-0 text-xs text-muted">
                taken <TimeAgo at={since} />
              </span>
            </li>
          ))}
          {busy > runs.length && (
            <li className="text-muted">{counted(busy - runs.length, "run")} of other organisations</li>
          )}
        </ul>
      )}
    </li>
  );
}
