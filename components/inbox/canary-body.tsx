import { useMutation, useQuery } from "@tanstack/react-query";
import { Ban } from "lucide-react";
import type { ReactNode } from "react";
import { useTRPC, useTRPCClient } from "@/components/api/client";
import { ApproveButton } from "@/components/approvals/approve-button";
import { CanarySides } from "@/components/improve/canary-sides";
import type { BodyProps } from "./body";
import { Decision } from "./decision";
import { READ_ONCE, Shown } from "./shown";

const DONE = { promote: "You made it current.", stop: "You stopped it.", dismiss: "You dismissed it." };

export function CanaryBody({ item: { id }, hasLeft, onShown, onDecided }: BodyProps): ReactNode {
  const client = useTRPCClient();
  const query = useQuery(useTRPC().canaries.get.queryOptions({ id }, READ_ONCE));
  const answer = useMutation({
    mutationFn: (verb: keyof typeof DONE) => client.canaries[verb].mutate({ id }),
    onSuccess: (_, verb) => onDecided({ agrees: verb === "promote", words: DONE[verb] }),
  });
  return (
    <Shown query={query} onShown={onShown}>
      {(canary) => (
        <>
          <CanarySides canary={canary} />
          <Decision needs="lead" hasLeft={hasLeft} doing={answer}>
            {canary.endedAt === null && (
              <ApproveButton data-key="a" disabled={answer.isPending} onApprove={() => answer.mutate("promote")}>
                Make current
              </ApproveButton>
            )}
            <ApproveButton
              data-key="d"
              variant="plain"
              icon={<Ban />}
              disabled={answer.isPending}
              onApprove={() => answer.mutate(canary.endedAt === null ? "stop" : "dismiss")}
            >
              {canary.endedAt === null ? "Stop" : "Dismiss"}
            </ApproveButton>
          </Decision>
        </>
      )}
    </Shown>
  );
}
