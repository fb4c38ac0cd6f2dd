"use client";

import { useQuery } from "@tanstack/react-query";
import { CircleCheck, CircleX, ServerOff } from "lucide-react";
import type { ReactNode } from "react";
import { POLL_MS, useTRPC } from "@/components/api/client";
import type { Outputs } from "@/components/api/outputs";
import { Badge } from "@/components/ui/badge";
import { PageHeader, Section } from "@/components/ui/page";
import { Empty, Loaded } from "@/components/ui/states";
import { Code } from "@/components/ui/text";
import { QueueList } from "./queue-list";
import { WorkerRow } from "./worker-row";

export function WorkersScreen(): ReactNode {
  const status = useQuery(useTRPC().workers.status.queryOptions(undefined, { refetchInterval: POLL_MS }));
  const isReady = status.data?.checks.every(({ ok }) => ok);
  return (
    <div className="max-w-4xl">
      <PageHeader title="Workers" lead="Whether runs can be worked on, who has them, and what is in line.">
        {isReady === true && !status.isRefetchError && <Badge label="Ready" tone="good" icon={CircleCheck} />}
        {isReady === false && <Badge label="Not ready" tone="bad" icon={CircleX} />}
      </PageHeader>
      <Loaded query={status} what="the workers">
        {({ checks, workers, queues, pendingDeliveries }) => (
          <div className="grid grid-cols-1 gap-6">
            <Checks checks={checks} />
            <Section title="Workers" count={workers.length}>
              {workers.length === 0 ? (
                <Empty icon={ServerOff} title="No worker is running">
                  Runs stay queued until one starts: <Code text="belay worker" className="text-ink" />
                </Empty>
              ) : (
                <ul className="panel divide-y">
                  {workers.map((worker) => (
                    <WorkerRow key={worker.id} worker={worker} />
                  ))}
                </ul>
              )}
            </Section>
            <Section title="Queues" note="Unfinished runs by project, children included.">
              <QueueList queues={queues} />
            </Section>
            {pendingDeliveries > 0 && (
              <Section
                title="Outbox"
                count={pendingDeliveries}
                note="Webhooks and notices that have yet to be delivered."
              />
            )}
          </div>
        )}
      </Loaded>
    </div>
  );
}

function Checks({ checks }: Pick<Outputs["workers"]["status"], "checks">): ReactNode {
  return (
    <Section title="Readiness">
      <ul className="panel divide-y text-sm">
        {checks.map(({ name, ok, detail }) => (
          <li key={name} className="flex gap-2.5 px-4 py-1.5">
            {ok ? <CircleCheck className="mt-0.5 text-good" /> : <CircleX className="mt-0.5 text-bad" />}
            <span className="w-20 shrink-0 font-medium capitalize">
              {name}
              <span className="sr-only">{ok ? " passes." : " fails."}</span>
            </span>
            <span className={ok ? "text-muted" : "text-bad"}>{detail}</span>
          </li>
        ))}
      </ul>
    </Section>
  );
}
