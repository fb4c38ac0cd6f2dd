import { useQuery } from "@tanstack/react-query";
import { Inbox } from "lucide-react";
import { useState, type ReactNode } from "react";
import { POLL_MS, useTRPC } from "@/components/api/client";
import { Notice } from "@/components/ui/notice";
import { Empty, Loaded } from "@/components/ui/states";
import { Code } from "@/components/ui/text";
import type { ApprovalListItem } from "@/server/api/views";
import type { ApprovalAnswer } from "@/server/run/records";
import { SettledElsewhere, YourAnswer } from "./answer";
import { AnswerForm } from "./answer-form";
import { AnswerTogether } from "./answer-together";
import { ApprovalCard, RunGroup } from "./approval-card";
import { KeyLegend } from "./key-legend";
import { useInboxKeys } from "./use-inbox-keys";

const MAX_LISTED = 200;
const CURRENT_CARD = "outline-none focus-within:shadow-[inset_3px_0_var(--color-accent)]";

/** Answered on this page. `together` is the decision of an answer to several. */
type Given = { id: string; together?: ApprovalAnswer["decision"] };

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

/** Oldest first. */
function byRun(items: ApprovalListItem[]): ApprovalListItem[][] {
  const groups = new Map<string, ApprovalListItem[]>();
  for (const item of items.toReversed()) groups.set(item.runId, [...(groups.get(item.runId) ?? []), item]);
  return [...groups.values()];
}

/** Cards never leave and new ones join at the end, so that no other call slides under a finger about to approve. */
function SteadyList({ items, complete }: { items: ApprovalListItem[]; complete: boolean }): ReactNode {
  const [groups, setGroups] = useState(() => byRun(items));
  const [given, setGiven] = useState<Given[]>([]);
  const order = groups.flat().map(({ id }) => id);
  const arrived = items.filter(({ id }) => !order.includes(id));
  if (arrived.length > 0) setGroups([...groups, ...byRun(arrived)]);

  const hasLeft = (id: string): boolean => complete && !items.some((item) => item.id === id);
  const open = order.filter((id) => !hasLeft(id) && !given.some((each) => each.id === id));
  const { hint, cardProps } = useInboxKeys(order, open, given.at(-1)?.id);
  const note = (answers: Given[]): void => setGiven((earlier) => [...earlier, ...answers]);

  const unknownEffects = useQuery(useTRPC().metrics.summary.queryOptions()).data?.unknownEffects;
  if (groups.length === 0) {
    return (
      <Empty icon={Inbox} title={unknownEffects ? "No call waits for an approval" : "Nothing needs you"}>
        A call that policy or a contract's <Code text="approval_required" className="text-ink" /> holds waits here until
        someone answers it. So does an agent's question.
      </Empty>
    );
  }
  const card = (approval: ApprovalListItem): ReactNode => {
    const { id, kind } = approval;
    const decision = given.find((each) => each.id === id)?.together;
    const instead = decision ? (
      <YourAnswer kind={kind} decision={decision} />
    ) : (
      hasLeft(id) && <SettledElsewhere id={id} />
    );
    return (
      <ApprovalCard key={id} approval={approval} open={open.includes(id)} className={CURRENT_CARD} {...cardProps(id)}>
        <AnswerForm request={approval} instead={instead} onAnswered={() => note([{ id }])} />
      </ApprovalCard>
    );
  };
  return (
    <div className="grid grid-cols-1 gap-4">
      {groups.map((group) => {
        const [first] = group;
        const calls = group.filter(({ id, kind }) => kind !== "question" && open.includes(id));
        const together = calls.length > 1 && (
          // The key closes the dialog once its answers are taken.
          <AnswerTogether
            key={given.length}
            calls={calls}
            onAnswered={(answers) => note(answers.map(({ id, decision }) => ({ id, together: decision })))}
          />
        );
        return (
          first && (
            <RunGroup key={first.id} approval={first} action={together}>
              {group.map(card)}
            </RunGroup>
          )
        );
      })}
      {!complete && (
        <Notice tone="neutral">
          More than {MAX_LISTED} calls are waiting. The others appear as these are answered.
        </Notice>
      )}
      {complete && open.length === 0 && <Notice tone="good">That was all. Nothing else needs you.</Notice>}
      <KeyLegend hint={hint} />
    </div>
  );
}
