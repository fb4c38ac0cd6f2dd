import { useQuery } from "@tanstack/react-query";
import { Inbox } from "lucide-react";
import Link from "next/link";
import { useState, type ReactNode } from "react";
import { POLL_MS, useTRPC } from "@/components/api/client";
import { Notice } from "@/components/ui/notice";
import { Empty, Loaded } from "@/components/ui/states";
import { Code } from "@/components/ui/text";
import type { ApprovalListItem } from "@/server/api/views";
import { AnswerForm } from "./answer-form";
import { ApprovalCard } from "./approval-card";

const MAX_LISTED = 200;

export function PendingList(): ReactNode {
  const pending = useQuery(
    useTRPC().approvals.list.queryOptions({ limit: MAX_LISTED }, { refetchInterval: POLL_MS, gcTime: 0 }),
  );
  return (
    <Loaded query={pending} what="the approvals" rows={3}>
      {({ items, nextCursor }) => <SteadyList items={items} complete={nextCursor === null} />}
    </Loaded>
  );
}

/** Cards never leave and new ones join at the end, so that no other call slides under a finger about to approve. */
function SteadyList({ items, complete }: { items: ApprovalListItem[]; complete: boolean }): ReactNode {
  const [shown, setShown] = useState(() => items.toReversed());
  const arrived = items.filter(({ id }) => !shown.some((approval) => approval.id === id));
  if (arrived.length > 0) setShown([...shown, ...arrived.toReversed()]);

  if (shown.length === 0) {
    return (
      <Empty icon={Inbox} title="Nothing needs you">
        A call that matches a contract's <Code text="approval_required" className="text-ink" /> waits here until someone
        answers it.
      </Empty>
    );
  }
  const settled = (
    <Notice tone="neutral">
      This call is no longer waiting.{" "}
      <Link href="/approvals?tab=answered" className="link">
        See how it ended
      </Link>
    </Notice>
  );
  return (
    <div className="grid grid-cols-1 gap-4">
      {shown.map((approval) => (
        <ApprovalCard key={approval.id} approval={approval}>
          <AnswerForm id={approval.id} instead={complete && !items.some(({ id }) => id === approval.id) && settled} />
        </ApprovalCard>
      ))}
      {!complete && (
        <Notice tone="neutral">
          More than {MAX_LISTED} calls are waiting. The others appear as these are answered.
        </Notice>
      )}
    </div>
  );
}
