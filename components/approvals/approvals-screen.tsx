"use client";

import { useInfiniteQuery } from "@tanstack/react-query";
import { Inbox } from "lucide-react";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { UnknownEffects } from "@/components/effects/unknown-effects";
import { WaitingMemories } from "@/components/memory/waiting-memories";
import { MoreButton } from "@/components/ui/more-button";
import { PageHeader } from "@/components/ui/page";
import { Empty, Loaded } from "@/components/ui/states";
import { Tabs } from "@/components/ui/tabs";
import { Answer } from "./answer";
import { ApprovalCard, RunGroup } from "./approval-card";
import { PendingList } from "./pending-list";
import { SuggestionNote } from "./suggestion-note";

const ANSWERED_PER_PAGE = 20;
const TABS = [
  { label: "Pending", href: "/approvals" },
  { label: "Answered", href: "/approvals?tab=answered" },
];

export function ApprovalsScreen(): ReactNode {
  const answered = useSearchParams().get("tab") === "answered";
  return (
    <div className="max-w-4xl">
      <PageHeader title="Approvals" lead="An approval covers exactly the call that you see, once." />
      <Tabs name="Approvals" tabs={TABS} current={answered ? "Answered" : "Pending"} />
      {answered ? <AnsweredList /> : <Waiting />}
    </div>
  );
}

/** Everything that needs a person, the most urgent kind first. */
function Waiting(): ReactNode {
  return (
    <div className="grid grid-cols-1 gap-6">
      <UnknownEffects />
      <PendingList />
      <WaitingMemories />
      <SuggestionNote />
    </div>
  );
}

function AnsweredList(): ReactNode {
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
