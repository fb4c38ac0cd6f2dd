import { useInfiniteQuery, useMutation } from "@tanstack/react-query";
import { Check, UserRound } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useCan } from "@/components/access/use-can";
import { useTRPC } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import { useActor, useRefreshApprovals } from "@/components/approvals/use-answering";
import { Choice, Chooser } from "@/components/palette/chooser";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { oneLine } from "@/server/base/visible";
import type { InboxItem } from "@/server/run/inbox";

const MEMBERS_PER_PAGE = 200;

export function AssignControls({ item: { id, assignee } }: { item: InboxItem }): ReactNode {
  const [isChoosing, setIsChoosing] = useState(false);
  const { inbox } = useTRPC();
  const mayAssign = useCan("reviewer");
  const isMine = useActor()?.id === assignee?.id;
  const assign = useMutation(inbox.assign.mutationOptions({ onSettled: useRefreshApprovals() }));
  const members = useInfiniteQuery(
    inbox.assignees.infiniteQueryOptions(
      { limit: MEMBERS_PER_PAGE },
      { getNextPageParam: ({ nextCursor }) => nextCursor, enabled: isChoosing },
    ),
  );
  if (!mayAssign) return null;
  const choose = (who: string): void => {
    setIsChoosing(false);
    assign.mutate({ id, assignee: who });
  };
  const listed = members.data?.pages.flatMap((page) => page.items);
  return (
    <>
      <Button variant="quiet" icon={<UserRound />} data-key="s" onClick={() => setIsChoosing(true)}>
        Assign…
      </Button>
      <Button variant="quiet" data-key="m" onClick={() => choose(isMine ? "nobody" : "me")}>
        {isMine ? "Give back" : "Take"}
      </Button>
      {assign.error && (
        <div className="order-last w-full text-ink">
          <Notice tone="bad">{explain(assign.error)}</Notice>
        </div>
      )}
      {isChoosing && (
        <Chooser
          title="Assign to a member"
          placeholder="A member's name or e-mail address"
          empty={members.error ? explain(members.error) : listed ? "No member who may answer fits." : "Loading…"}
          onClose={() => setIsChoosing(false)}
        >
          {listed?.map((member) => (
            <Choice
              key={member.id}
              id={member.id}
              icon={member.id === assignee?.id ? Check : UserRound}
              label={oneLine(member.name)}
              note={oneLine(member.email)}
              onChoose={() => choose(member.id)}
            />
          ))}
          {listed && <Choice id="nobody" label="Nobody" onChoose={() => choose("nobody")} />}
          {members.hasNextPage && <Choice id="more" label="More members…" onChoose={members.fetchNextPage} />}
        </Chooser>
      )}
    </>
  );
}
