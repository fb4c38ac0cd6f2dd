import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { POLL_MS, useTRPC } from "@/components/api/client";
import { ButtonLink } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { oneLine } from "@/server/base/visible";

/** For the inbox. They hold up no run, so it only points to them. */
export function WaitingMemories(): ReactNode {
  const waiting = useQuery(useTRPC().memory.waiting.queryOptions(undefined, { refetchInterval: POLL_MS }));
  return waiting.data?.items.map(({ projectId, name, count }) => (
    <Notice
      key={projectId}
      tone="neutral"
      action={<ButtonLink href={`/memory?tab=waiting&project=${projectId}`}>Review memories</ButtonLink>}
    >
      {count === 1 ? "1 memory waits" : `${count} memories wait`} for a person in {oneLine(name)}.
    </Notice>
  ));
}
