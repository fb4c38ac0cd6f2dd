import { useMutation, useQuery } from "@tanstack/react-query";
import { X } from "lucide-react";
import type { ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { ApproveButton } from "@/components/approvals/approve-button";
import { ScriptedNotice } from "@/components/improve/scripted-notice";
import { SplitGains } from "@/components/improve/split-comparison";
import { ButtonLink } from "@/components/ui/button";
import type { BodyProps } from "./body";
import { Decision } from "./decision";
import { READ_ONCE, Shown } from "./shown";

/** Promoting takes its whole page, since a model wrote the change. */
export function ProposalBody({ item: { id, page }, hasLeft, onShown, onDecided }: BodyProps): ReactNode {
  const trpc = useTRPC();
  const query = useQuery(trpc.proposals.get.queryOptions({ id }, READ_ONCE));
  const dismiss = useMutation(
    trpc.proposals.dismiss.mutationOptions({
      onSuccess: () => onDecided({ agrees: false, words: "You dismissed this proposal." }),
    }),
  );
  return (
    <Shown query={query} onShown={onShown}>
      {(proposal) => (
        <>
          <SplitGains proposal={proposal} />
          <ScriptedNotice scripted={proposal.scripted} />
          <Decision needs="lead" hasLeft={hasLeft} doing={dismiss}>
            <ButtonLink href={page} prefetch={false} variant="primary" data-key="a">
              Review in full
            </ButtonLink>
            <ApproveButton
              data-key="d"
              variant="plain"
              icon={<X />}
              disabled={dismiss.isPending}
              onApprove={() => dismiss.mutate({ id })}
            >
              Dismiss
            </ApproveButton>
          </Decision>
        </>
      )}
    </Shown>
  );
}
