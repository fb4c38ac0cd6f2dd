import { Archive, Ban, Combine, FileClock, History, Hourglass, Pin } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { Badge, type Status } from "@/components/ui/badge";
import { Notice } from "@/components/ui/notice";
import { Facts } from "@/components/ui/page";
import { SavedBy } from "@/components/ui/saved-by";
import { Code, Prose } from "@/components/ui/text";
import { TimeAgo } from "@/components/ui/time";
import { visible } from "@/server/base/visible";
import type { MemoryView } from "@/server/run/memory-view";
import { MemoryActions } from "./memory-actions";
import { KINDS } from "./tabs";

const STATUSES: Record<Exclude<MemoryView["status"], "active">, Status> = {
  waiting: { label: "Waiting", tone: "warn", icon: Hourglass },
  merged: { label: "Merged", tone: "neutral", icon: Combine },
  superseded: { label: "Superseded", tone: "neutral", icon: History },
  retired: { label: "Retired", tone: "neutral", icon: Archive },
  refused: { label: "Refused", tone: "bad", icon: Ban },
};

export function MemoryRow({ memory }: { memory: MemoryView }): ReactNode {
  const { id, status, source, changed, duplicates, successorId, staleIn, wouldReplace } = memory;
  const replaced = wouldReplace.map((rival) => (
    <To key={rival.id} href={`/memory?id=${rival.id}`}>
      <Prose text={rival.text} />
    </To>
  ));
  return (
    <li className="grid grid-cols-1 gap-2 px-4 py-3">
      <div className="flex flex-wrap items-center gap-2">
        <Link href={`/memory?id=${id}`} prefetch={false} className="text-sm font-semibold hover:underline">
          {KINDS[memory.kind]}
        </Link>
        {status !== "active" && <Badge {...STATUSES[status]} />}
        {memory.pinned && <Badge label="Pinned" tone="accent" icon={Pin} />}
        {staleIn && <Badge label="Stale" tone="warn" icon={FileClock} />}
        <MemoryActions memory={memory} />
      </div>
      <Prose text={memory.text} />
      <Facts
        rows={{
          Reason: memory.reason && <Prose text={memory.reason} />,
          Topic: memory.topic && visible(memory.topic),
          Files: memory.files.length > 0 ? <Code text={memory.files.join(", ")} /> : null,
          Replaces: replaced.length > 0 ? replaced : null,
          "See now": successorId && <To href={`/memory?id=${successorId}`}>What took its place</To>,
          Source: (
            <>
              {source ? <To href={`/runs/${source.runId}`}>Event {source.seq} of its run</To> : "A person"},{" "}
              <TimeAgo at={memory.notedAt} />
              {duplicates > 0 && `. Noted ${duplicates + 1} times.`}
            </>
          ),
          Changed: changed && <SavedBy name={changed.by.name} at={changed.at} />,
        }}
      />
      {memory.waitsBecause && <Notice tone="warn">{visible(memory.waitsBecause)}</Notice>}
      {staleIn && status === "active" && (
        <Notice tone="warn">
          Its files have changed, so <To href={`/runs/${staleIn}`}>a run</To> was not told it. If it still holds, edit
          it and untie it.
        </Notice>
      )}
    </li>
  );
}

function To({ href, children }: { href: string; children: ReactNode }): ReactNode {
  return (
    <Link href={href} prefetch={false} className="link">
      {children}
    </Link>
  );
}
