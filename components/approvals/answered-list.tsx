import { useInfiniteQuery } from "@tanstack/react-query";
import { Inbox } from "lucide-react";
import type { ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { MoreButton } from "@/components/ui/more-button";
import { Empty, Loaded } from "@/components/ui/states";
import { Answer } from "./answer";
import { ApprovalCard, RunGroup } from "./approval-card";

const ANSWERED_PER_PAGE = 20;

export function AnsweredList(): ReactNode {
  const answered = useInfiniteQuery(
    useTRPC().approvals.list.infiniteQueryOptions(
      { status: "answered", limit: ANSWERED_PER_PAGE },
      { getNextPageParam: ({ nextCursor }) => nextCursor },
    ),
  );
  const items = answered.data?.pages.flatMap((page) => page.items) ?? [];
  return (
    <Loaded query={answered} what="the answered approvals" rows={3}>
      {() =>
        items.length === 0 ? (
          <Empty icon={Inbox} title="No answers yet">
            Each call that is approved or denied is kept here, with who answered and why.
          </Empty>
        ) : (
          <div className="grid grid-cols-1 gap-4">
            {items.map((approval) => (
              <RunGroup key={approval.id} approval={approval}>
                <ApprovalCard approval={approval}>
                  <Answer answer={approval.answer} expired={approval.status === "expired"} />
                </ApprovalCard>
              </RunGroup>
            ))}
            <MoreButton query={answered}>Show older answers</MoreButton>
          </div>
        )
      }
    </Loaded>
  );
}
